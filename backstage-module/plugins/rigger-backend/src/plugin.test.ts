import { createServiceFactory } from '@backstage/backend-plugin-api';
import { mockCredentials, mockServices, startTestBackend } from '@backstage/backend-test-utils';
import { eventsServiceRef } from '@backstage/plugin-events-node';
import { notificationService } from '@backstage/plugin-notifications-node';
import { aLine, events, hangUp, problem, serve, type Handler } from '@rigger/testing';
import { once } from 'node:events';
import { get } from 'node:http';
import { riggerPlugin } from './plugin';

async function start(routes: Record<string, Handler> = {}) {
  const rigger = await serve(routes);
  const published: unknown[] = [];
  const sent: unknown[] = [];
  const bus = {
    publish: async (event: unknown) => void published.push(event),
    subscribe: async () => {},
  };
  const backend = await startTestBackend({
    features: [
      riggerPlugin,
      mockServices.rootConfig.factory({ data: { rigger: { baseUrl: rigger.url } } }),
      createServiceFactory({ service: eventsServiceRef, deps: {}, factory: () => bus }),
      createServiceFactory({
        service: notificationService,
        deps: {},
        factory: () => ({ send: async (message: unknown) => void sent.push(message) }),
      }),
    ],
  });
  const port = backend.server.port();
  const call = (path: string, authorization: string, body?: object, headers = {}) =>
    fetch(`http://127.0.0.1:${port}/api/rigger${path}`, {
      method: body ? 'POST' : 'GET',
      headers: { authorization, 'content-type': 'application/json', ...headers },
      body: JSON.stringify(body),
    });
  return { rigger, port, call, published, sent };
}

const user = mockCredentials.user.header('user:default/guest');
const service = mockCredentials.service.header();

describe('/v1', () => {
  it("calls Rigger for the user, without the user's own token or cookies", async () => {
    const { rigger, call } = await start({ 'POST /v1/requests': () => ({ accepted: true }) });

    const response = await call(
      '/v1/requests?a=b',
      user,
      { name: 'web-1' },
      { 'idempotency-key': 'key', cookie: 'a=b' },
    );

    expect(await response.json()).toEqual({ accepted: true });
    const [{ body, headers, query }] = rigger.calls;
    expect([body, query.get('a'), headers['idempotency-key'], headers.cookie]).toEqual([
      { name: 'web-1' },
      'b',
      'key',
      undefined,
    ]);
    expect(headers.authorization).toBe(
      mockCredentials.service.header({
        onBehalfOf: mockCredentials.user('user:default/guest'),
        targetPluginId: 'rigger',
      }),
    );
  });

  it.each([
    ['nobody', mockCredentials.none.header(), 401],
    ['a service', service, 403],
  ])('refuses %s', async (_name, authorization, status) => {
    const { rigger, call } = await start();

    expect((await call('/v1/me', authorization)).status).toBe(status);
    expect(rigger.calls).toEqual([]);
  });

  it('passes nothing outside /v1', async () => {
    const { rigger, port } = await start({ 'GET /metrics': () => ({}) });

    const [response] = await once(
      get({
        host: '127.0.0.1',
        port,
        path: '/api/rigger/v1/../metrics',
        headers: { authorization: user },
      }),
      'response',
    );

    expect(response.resume().statusCode).toBe(404);
    expect(rigger.calls).toEqual([]);
  });

  it.each([
    ['refuses', problem(409, 'run_active', 'Busy.'), 409, 'run_active'],
    ['is away', hangUp, 503, 'unreachable'],
  ])('answers with a problem when Rigger %s', async (_name, handler, status, code) => {
    const { call } = await start({ 'GET /v1/me': handler });

    const response = await call('/v1/me', user);

    expect(response.status).toBe(status);
    expect(response.headers.get('content-type')).toContain('application/problem+json');
    expect(await response.json()).toMatchObject({ code });
  });

  it('streams a line while the run goes on, and hangs up when the reader does', async () => {
    let closed: Promise<unknown> | undefined;
    const { call } = await start({
      'GET /v1/runs/run-1/logs': (request, res) => {
        closed = once(res, 'close');
        events(['log', aLine(1)])(request, res);
      },
    });

    const response = await call('/v1/runs/run-1/logs', user);
    const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();

    expect(response.headers.get('cache-control')).toContain('no-transform');
    expect((await reader.read()).value).toContain('line 1');
    await reader.cancel();
    await closed;
  });
});

describe('/events', () => {
  const payload = {
    topic: 'failure',
    title: 'web-1: the apply failed',
    description: 'No capacity.',
    link: '/rigger/runs/run-1',
    severity: 'high',
    scope: 'run-1/failed',
  };

  it('publishes the hint and notifies the recipients', async () => {
    const { call, published, sent } = await start();
    const recipients = ['group:default/team-a'];

    await call('/events', service, { resource_id: 'res-1', name: 'web-1' });
    const response = await call('/events', service, {
      resource_id: 'res-1',
      name: 'web-1',
      notification: { recipients, ...payload },
    });

    expect(response.status).toBe(204);
    expect(published).toEqual(
      Array(2).fill({ topic: 'rigger', eventPayload: { resourceId: 'res-1' } }),
    );
    expect(sent).toEqual([{ recipients: { type: 'entity', entityRef: recipients }, payload }]);
  });

  it.each([
    ['from a user', user, { resource_id: 'res-1' }, 403],
    ['from nobody', mockCredentials.none.header(), { resource_id: 'res-1' }, 401],
    ['without a resource', service, { name: 'web-1' }, 400],
  ])('refuses an event %s', async (_name, authorization, event, status) => {
    const { call, published } = await start();

    expect((await call('/events', authorization, event)).status).toBe(status);
    expect(published).toEqual([]);
  });
});

it('tells Rigger, and no user, what keeps entities out of the catalog', async () => {
  const { call } = await start();

  const answer = await call('/obstacles?kind=gitea&host=Git.example', service);

  expect((await answer.json()).obstacles).toMatchObject([
    { message: expect.stringContaining('catalog.rules') },
    { hint: expect.stringContaining('integrations.gitea') },
  ]);
  expect((await call('/obstacles', user)).status).toBe(403);
});
