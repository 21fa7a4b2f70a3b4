import type {
  AuthService,
  BackstageCredentials,
  LoggerService,
  PermissionsService,
  RootConfigService,
} from '@backstage/backend-plugin-api';
import { AuthorizeResult, type BasicPermission } from '@backstage/plugin-permission-common';
import { backOff, notPermitted, RiggerClient, RiggerError } from '@rigger/backstage-plugin-common';

/** How the actions reach Rigger. */
export interface Connection {
  /** Acts for the person who started the task. */
  as(credentials: BackstageCredentials): RiggerClient;
  /** Rejects unless Backstage's policy allows that person a permission. */
  authorize(credentials: BackstageCredentials, permission: BasicPermission): Promise<void>;
  /** Reads and cancels. A person's token may expire before a long run ends. */
  service: RiggerClient;
  /** The run's page in the portal. */
  runUrl(runId: string): string;
}

export async function connect(
  config: RootConfigService,
  auth: AuthService,
  permissions: PermissionsService,
): Promise<Connection> {
  const baseUrl = config.getString('rigger.baseUrl');
  const appUrl = config.getString('app.baseUrl').replace(/\/$/, '');
  const as = (onBehalfOf: BackstageCredentials) =>
    new RiggerClient({
      baseUrl,
      token: async () =>
        (await auth.getPluginRequestToken({ onBehalfOf, targetPluginId: 'rigger' })).token,
    });
  return {
    as,
    async authorize(credentials, permission) {
      const [{ result }] = await permissions.authorize([{ permission }], { credentials });
      if (result !== AuthorizeResult.ALLOW) throw new RiggerError(notPermitted(permission));
    },
    service: as(await auth.getOwnServiceCredentials()),
    runUrl: runId => `${appUrl}/rigger/runs/${runId}`,
  };
}

/** About 20 seconds of waiting in all, which rides out a restart of Rigger. */
const MAX_FAILURES = 9;

/** Repeats a call that is safe to repeat while Rigger is briefly away. */
export async function patiently<T>(
  { logger, signal }: { logger: LoggerService; signal?: AbortSignal },
  call: () => Promise<T>,
): Promise<T> {
  for (let failures = 0; ; failures++) {
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof RiggerError && error.temporary) || failures === MAX_FAILURES)
        throw error;
      if (failures === 0) logger.warn(`${error.problem.detail} Trying again.`);
      await backOff(failures, signal);
    }
  }
}
