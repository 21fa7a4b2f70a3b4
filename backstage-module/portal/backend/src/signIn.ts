import { coreServices, createBackendModule } from '@backstage/backend-plugin-api';
import {
  authProvidersExtensionPoint,
  createProxyAuthenticator,
  createProxyAuthProviderFactory,
} from '@backstage/plugin-auth-node';

/**
 * Signs in anyone who asks, as any of the people under `auth.providers`. It checks nothing, so it
 * belongs in the demo alone.
 */
export default createBackendModule({
  pluginId: 'auth',
  moduleId: 'demo-people',
  register(reg) {
    reg.registerInit({
      deps: { providers: authProvidersExtensionPoint, config: coreServices.rootConfig },
      async init({ providers, config }) {
        const people = config.getConfig('auth.providers');
        for (const name of people.keys()) {
          const person = people.getConfig(name);
          const user = `user:default/${name}`;
          providers.registerProvider({
            providerId: name,
            factory: createProxyAuthProviderFactory({
              authenticator: createProxyAuthenticator({
                initialize: () => undefined,
                authenticate: async () => ({ result: {} }),
                defaultProfileTransform: async () => ({
                  profile: { displayName: person.getString('title') },
                }),
              }),
              signInResolver: (_, context) =>
                context.issueToken({
                  claims: { sub: user, ent: [user, `group:default/${person.getString('group')}`] },
                }),
            }),
          });
        }
      },
    });
  },
});
