import { actionsServiceFactory } from '@backstage/backend-defaults/alpha';
import { coreServices, createServiceFactory } from '@backstage/backend-plugin-api';
import { mockCredentials, mockServices, startTestBackend } from '@backstage/backend-test-utils';
import mcpPlugin from '@backstage/plugin-mcp-actions-backend';
import { AuthorizeResult } from '@backstage/plugin-permission-common';
import { riggerPermissions } from '@rigger/backstage-plugin-common';
import { aResource, aRun, problem, serve, type Handler } from '@rigger/testing';
import { riggerPlugin } from './plugin';

const ana = 'user:default/ana';
const user = mockCredentials.user.header(ana);
const asAna = mockCredentials.service.header({
  onBehalfOf: mockCredentials.user(ana),
  targetPluginId: 'rigger',
});

interface McpResult {
  tools: { name: string }[];
  content: { text: string }[];
  isError?: boolean;
}

/** A backend with Backstage's MCP server, whose policy denies some permissions. */
async function start(denied: string[], routes: Record<string, Handler> = {}) {
  const rigger = await serve(routes);
  const policy = mockServices.permissions.mock({
    authorize: async requests =>
      requests.map(({ permission }) => ({
        result: denied.includes(permission.name) ? AuthorizeResult.DENY : AuthorizeResult.ALLOW,
      })),
  });
  const data = {
    app: { baseUrl: 'https://portal.example' },
    rigger: { baseUrl: rigger.url },
    backend: { actions: { pluginSources: ['rigger'] } },
  };
  const backend = await startTestBackend({
    features: [
      riggerPlugin,
      mcpPlugin,
      actionsServiceFactory,
      mockServices.rootConfig.factory({ data }),
      createServiceFactory({ service: coreServices.permissions, deps: {}, factory: () => policy }),
    ],
  });
  const api = `http://127.0.0.1:${backend.server.port()}/api`;
  const call = (route: string) => {
    const [method, path] = route.split(' ');
    return fetch(`${api}/rigger${path}`, { method, headers: { authorization: user } });
  };
  async function mcp(method: string, params: object, authorization = user): Promise<McpResult> {
    const response = await fetch(`${api}/mcp-actions/v1`, {
      method: 'POST',
      headers: {
        authorization,
        accept: 'application/json, text/event-stream',
        'content-type': 'application/json',
      },
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }),
    });
    const reply = JSON.parse((await response.text()).replace(/^event: .*\ndata: /, ''));
    return reply.result ?? { isError: true, content: [{ text: reply.error.message }] };
  }
  const use = (tool: string, input: object, authorization = user) =>
    mcp('tools/call', { name: `rigger.${tool}`, arguments: input }, authorization);
  const tools = async () => (await mcp('tools/list', {})).tools.map(({ name }) => name).sort();
  return { rigger, call, use, tools };
}

describe('a permission policy', () => {
  const calls: Record<string, string[]> = {
    'rigger.resource.read': ['GET /v1/resources', 'POST /v1/requests/forecast'],
    'rigger.resource.change': [
      'POST /v1/requests',
      'PUT /v1/resources/forecast',
      'POST /v1/runs/1/retry',
    ],
    'rigger.run.approve': ['POST /v1/runs/1/approve', 'POST /v1/batches/1/%72eject'],
    'rigger.secret.read': [
      'GET /v1/resources/db/secrets',
      'GET /v1/resources/db/secr%65ts?a=b',
      'GET /v1/resources/db%0A/secrets',
      'GET /v1/resources/db/state/0',
    ],
    'rigger.token.create': ['POST /v1/logins', 'POST /v1/tokens'],
    'rigger.administer': ['POST /v1/pools', 'POST /v1/a-later-route'],
  };

  it.each(riggerPermissions)('that denies $name stops its calls alone', async ({ name }) => {
    const { call } = await start([name]);
    const stopped = [];
    for (const route of Object.values(calls).flat()) {
      if ((await (await call(route)).json()).detail.includes(name)) stopped.push(route);
    }
    expect(stopped).toEqual(calls[name]);
  });

  it('lets someone who may not approve confirm their own run', async () => {
    const { call, rigger } = await start(['rigger.run.approve'], {
      'GET /v1/runs/own': () => aRun({ requester: ana }),
      'GET /v1/runs/other': () => aRun({ requester: 'user:default/bo' }),
      'POST /v1/runs/own/approve': () => aRun(),
    });
    expect((await call('POST /v1/runs/own/approve')).status).toBe(200);
    expect((await call('POST /v1/runs/other/approve')).status).toBe(403);
    expect(rigger.callsTo('POST /v1/runs/other/approve')).toEqual([]);
  });
});

describe('the MCP server', () => {
  const request = { action: 'apply', name: 'web-1', inputs: { instance_type: 't3.small' } };
  const routes: Record<string, Handler> = {
    'GET /v1/resources': () => ({ items: [aResource()] }),
    'GET /v1/blueprints': () => ({ items: [{ name: 'aws-ec2' }] }),
    'POST /v1/requests/forecast': () => ({ summary: 'It is resized.' }),
    'POST /v1/requests': () => ({ resource: aResource(), run: aRun({ id: 'run-7' }) }),
  };
  const reading = ['rigger.forecast', 'rigger.list-blueprints', 'rigger.list-resources'];

  it('lists, forecasts and requests as the user', async () => {
    const { rigger, tools, use } = await start([], routes);

    expect(await tools()).toEqual([...reading, 'rigger.request']);
    expect((await use('list-resources', {})).content[0].text).toContain(aResource().name);
    expect((await use('list-blueprints', {})).content[0].text).toContain('aws-ec2');
    expect((await use('forecast', request)).content[0].text).toContain('It is resized.');
    expect((await use('request', request)).content[0].text).toContain('/rigger/runs/run-7');
    expect(rigger.calls.map(({ headers }) => headers.authorization)).toEqual(Array(4).fill(asAna));
    expect(rigger.callsTo('POST /v1/requests')[0].body).toEqual(request);
  });

  it('acts for no service, and confirms nothing beforehand', async () => {
    const { rigger, use } = await start([], routes);

    const byService = await use('list-resources', {}, mockCredentials.service.header());
    expect(byService.content[0].text).toContain('not for a service');
    expect((await use('request', { ...request, allow_replace: true })).isError).toBe(true);
    expect(rigger.calls).toEqual([]);
  });

  it('neither offers nor runs what the policy denies', async () => {
    const { rigger, tools, use } = await start(['rigger.resource.change'], routes);

    expect(await tools()).toEqual(reading);
    expect((await use('request', request)).isError).toBe(true);
    expect(rigger.calls).toEqual([]);
  });

  it("passes on Rigger's refusal, whatever the policy allows", async () => {
    const refusal = problem(403, 'forbidden', 'web-1 belongs to team-b.');
    const { use } = await start([], { 'POST /v1/requests': refusal });

    const result = await use('request', request);
    expect([result.isError, result.content[0].text]).toEqual([
      true,
      expect.stringContaining('belongs to team-b'),
    ]);
  });
});
