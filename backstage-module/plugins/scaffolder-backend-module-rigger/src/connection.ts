import type {
  AuthService,
  BackstageCredentials,
  LoggerService,
  RootConfigService,
} from '@backstage/backend-plugin-api';
import { backOff, RiggerClient, RiggerError } from '@rigger/backstage-plugin-common';

/** How the actions reach Rigger. */
export interface Connection {
  /** Acts for the person who started the task. */
  as(credentials: BackstageCredentials): RiggerClient;
  /** Reads and cancels. A person's token may expire before a long run ends. */
  service: RiggerClient;
  /** The run's page in the portal. */
  runUrl(runId: string): string;
}

export async function connect(config: RootConfigService, auth: AuthService): Promise<Connection> {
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
