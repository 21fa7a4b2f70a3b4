import { coreServices, createBackendModule } from '@backstage/backend-plugin-api';
import { catalogServiceRef } from '@backstage/plugin-catalog-node';
import { eventsServiceRef } from '@backstage/plugin-events-node';
import { scaffolderActionsExtensionPoint } from '@backstage/plugin-scaffolder-node';
import { connect } from './connection';
import { createFollowAction } from './follow';
import { createRequestAction } from './request';

/** Adds `rigger:request` and `rigger:follow` to the scaffolder. */
export const scaffolderModuleRigger = createBackendModule({
  pluginId: 'scaffolder',
  moduleId: 'rigger',
  register(env) {
    env.registerInit({
      deps: {
        actions: scaffolderActionsExtensionPoint,
        auth: coreServices.auth,
        catalog: catalogServiceRef,
        config: coreServices.rootConfig,
        events: eventsServiceRef,
        permissions: coreServices.permissions,
      },
      async init({ actions, auth, catalog, config, events, permissions }) {
        const rigger = await connect(config, auth, permissions);
        const credentials = await auth.getOwnServiceCredentials();
        actions.addActions(
          createRequestAction(rigger),
          createFollowAction(rigger, { catalog, credentials, events }),
        );
      },
    });
  },
});
