import { coreServices, createBackendModule } from '@backstage/backend-plugin-api';
import { readDurationFromConfig } from '@backstage/config';
import { catalogProcessingExtensionPoint, catalogServiceRef } from '@backstage/plugin-catalog-node';
import { eventsServiceRef } from '@backstage/plugin-events-node';
import {
  RIGGER_EVENTS_TOPIC,
  RiggerClient,
  type RefreshHint,
} from '@rigger/backstage-plugin-common';
import { Registrar } from './Registrar';
import { RiggerProcessor } from './RiggerProcessor';
import { TemplateProvider } from './TemplateProvider';

/**
 * Registers each resource's repository with the catalog, adds Rigger's facts to its entity, and
 * provides the templates of published blueprints.
 */
export const catalogModuleRigger = createBackendModule({
  pluginId: 'catalog',
  moduleId: 'rigger',
  register(env) {
    env.registerInit({
      deps: {
        auth: coreServices.auth,
        catalog: catalogServiceRef,
        config: coreServices.rootConfig,
        events: eventsServiceRef,
        logger: coreServices.logger,
        processing: catalogProcessingExtensionPoint,
        scheduler: coreServices.scheduler,
      },
      async init({ auth, catalog, config, events, logger, processing, scheduler }) {
        const credentials = await auth.getOwnServiceCredentials();
        const tokenRequest = { onBehalfOf: credentials, targetPluginId: 'rigger' };
        const baseUrl = config.getString('rigger.baseUrl');
        const every = (key: string, otherwise: { seconds: number }) =>
          config.has(key) ? readDurationFromConfig(config, { key }) : otherwise;
        const rigger = new RiggerClient({
          baseUrl,
          token: async () => (await auth.getPluginRequestToken(tokenRequest)).token,
          // A call that hangs holds one of the catalog's few processing slots.
          timeoutMs: 5000,
        });
        processing.addProcessor(new RiggerProcessor(rigger, logger));

        const templates = new TemplateProvider(rigger, baseUrl);
        processing.addEntityProvider(templates);
        await scheduler.scheduleTask({
          id: 'rigger-templates',
          frequency: every('rigger.catalog.templateInterval', { seconds: 15 }),
          timeout: { minutes: 1 },
          fn: () => templates.refresh(),
        });

        const registrar = new Registrar(rigger, catalog, { credentials }, logger);
        await events.subscribe({
          id: 'rigger',
          topics: [RIGGER_EVENTS_TOPIC],
          onEvent: ({ eventPayload }) =>
            registrar.takeHint((eventPayload as RefreshHint).resourceId),
        });
        await scheduler.scheduleTask({
          id: 'rigger-reconcile',
          frequency: every('rigger.catalog.reconcileInterval', { seconds: 300 }),
          initialDelay: { seconds: 10 },
          timeout: { minutes: 30 },
          fn: signal => registrar.reconcile(signal),
        });
      },
    });
  },
});
