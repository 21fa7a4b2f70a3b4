import { mockCredentials, mockServices } from '@backstage/backend-test-utils';
import { catalogServiceMock } from '@backstage/plugin-catalog-node/testUtils';
import { AuthorizeResult } from '@backstage/plugin-permission-common';
import type { ActionContext } from '@backstage/plugin-scaffolder-node';
import type { JsonObject } from '@backstage/types';
import { serve, type Handler } from '@rigger/testing';
import { connect } from '../connection';
import { createFollowAction } from '../follow';
import { createRequestAction } from '../request';

type Context = ActionContext<JsonObject>;

const entity = {
  apiVersion: 'backstage.io/v1alpha1',
  kind: 'Resource',
  metadata: {
    name: 'web-1',
    annotations: { 'rigger/id': 'res-1' },
    labels: { 'rigger/status': 'ready' },
  },
};

/**
 * One scaffolder task against a local Rigger. Checkpoints last from one call of `step` to the next,
 * as they do across Retry and a restart. The catalog holds web-1, ready.
 */
export async function startTask(
  routes: Record<string, Handler>,
  result: AuthorizeResult.ALLOW | AuthorizeResult.DENY = AuthorizeResult.ALLOW,
) {
  const rigger = await serve(routes);
  const data = { app: { baseUrl: 'https://portal.example' }, rigger: { baseUrl: rigger.url } };
  const connection = await connect(
    mockServices.rootConfig({ data }),
    mockServices.auth(),
    mockServices.permissions({ result }),
  );
  const catalog = catalogServiceMock({ entities: [entity] });
  const events = mockServices.events();
  const actions = {
    request: createRequestAction(connection),
    follow: createFollowAction(connection, {
      catalog,
      events,
      credentials: mockCredentials.service(),
    }),
  };

  const checkpoints = new Map();
  const log: string[] = [];
  const write = (entry: string) => void log.push(...entry.split('\n'));

  async function step(action: keyof typeof actions, input: object, more: Partial<Context> = {}) {
    const id = more.step?.id ?? action;
    const output: JsonObject = {};
    const context: Partial<Context> = {
      input: input as JsonObject,
      task: { id: 'task-1' },
      step: { id },
      logger: mockServices.logger.mock({ info: write, warn: write, error: write }),
      getInitiatorCredentials: async () => mockCredentials.user(),
      output: (name, value) => void (output[name] = value),
      async checkpoint({ key, fn }) {
        if (!checkpoints.has(id + key)) checkpoints.set(id + key, await fn());
        return checkpoints.get(id + key);
      },
      ...more,
    };
    await actions[action].handler(context as never);
    return output;
  }

  return { rigger, step, log, checkpoints };
}

/** The header of a call that the scaffolder makes for the task's user. */
export const asUser = mockCredentials.service.header({
  onBehalfOf: mockCredentials.user(),
  targetPluginId: 'rigger',
});
