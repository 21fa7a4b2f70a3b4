import { coreServices, createBackendPlugin } from '@backstage/backend-plugin-api';
import { actionsRegistryServiceRef } from '@backstage/backend-plugin-api/alpha';
import { eventsServiceRef } from '@backstage/plugin-events-node';
import { notificationService } from '@backstage/plugin-notifications-node';
import { riggerPermissions } from '@rigger/backstage-plugin-common';
import express from 'express';
import Router from 'express-promise-router';
import { registerActions } from './actions';
import { receiveEvent } from './events';
import { forwardToRigger } from './forward';
import { listObstacles } from './obstacles';

/**
 * Serves `/api/rigger/v1/*`, `/api/rigger/events` and `/api/rigger/obstacles`, and registers
 * Rigger's permissions and actions.
 */
export const riggerPlugin = createBackendPlugin({
  pluginId: 'rigger',
  register(env) {
    env.registerInit({
      deps: {
        actions: actionsRegistryServiceRef,
        auth: coreServices.auth,
        config: coreServices.rootConfig,
        events: eventsServiceRef,
        httpAuth: coreServices.httpAuth,
        httpRouter: coreServices.httpRouter,
        lifecycle: coreServices.rootLifecycle,
        logger: coreServices.logger,
        notifications: notificationService,
        permissions: coreServices.permissions,
        permissionsRegistry: coreServices.permissionsRegistry,
      },
      async init({ actions, config, httpRouter, lifecycle, permissionsRegistry, ...services }) {
        const baseUrl = config.getString('rigger.baseUrl');
        permissionsRegistry.addPermissions(riggerPermissions);
        const appUrl = config.getOptionalString('app.baseUrl');
        registerActions({ actions, auth: services.auth, baseUrl, appUrl });

        // An open log stream would hold the server up for as long as its run lasts.
        const shutdown = new AbortController();
        lifecycle.addBeforeShutdownHook(() => shutdown.abort());

        const router = Router();
        router.post('/events', express.json(), receiveEvent(services));
        router.get('/obstacles', listObstacles(config, services.httpAuth));
        router.use(
          '/v1',
          express.raw({ type: () => true, limit: '1mb' }),
          forwardToRigger({ ...services, baseUrl, shutdown: shutdown.signal }),
        );
        httpRouter.use(router);
      },
    });
  },
});
