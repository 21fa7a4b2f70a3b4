import { aResource, hangUp, problem, serve } from '@rigger/testing';
import { RiggerClient } from './RiggerClient';

it('sends a request with the token and the idempotency key', async () => {
  const rigger = await serve({ 'POST /v1/requests': () => ({ resource: aResource() }) });
  const client = new RiggerClient({ baseUrl: `${rigger.url}/`, token: async () => 'secret' });

  const { resource } = await client.submit({ action: 'destroy', name: 'web-1' }, 'key');

  expect(resource.name).toBe('web-1');
  expect(rigger.calls).toMatchObject([
    {
      body: { action: 'destroy', name: 'web-1' },
      headers: { authorization: 'Bearer secret', 'idempotency-key': 'key' },
    },
  ]);
});

it('keeps typed text within its path segment or query value', async () => {
  const rigger = await serve({
    'GET /v1/names/a%2F..%2Fb%3F%23': () => ({}),
    'GET /v1/resources': () => ({}),
  });
  const client = new RiggerClient({ baseUrl: async () => rigger.url });

  await client.checkName('a/../b?#');
  await client.listResources({
    q: 'a&b=c',
    status: ['ready', 'failed'],
    owner: '',
    region: undefined,
  });

  expect([...rigger.calls[1].query]).toEqual([
    ['q', 'a&b=c'],
    ['status', 'ready,failed'],
  ]);
});

it('rejects with the cause and the next step', async () => {
  const rigger = await serve({
    'GET /v1/me': problem(403, 'forbidden', 'Not yours.', 'Ask team-b.'),
  });

  await expect(new RiggerClient({ baseUrl: rigger.url }).getCaller()).rejects.toMatchObject({
    message: 'Not yours. Ask team-b.',
    temporary: false,
    problem: { status: 403, code: 'forbidden' },
  });
});

it.each([
  ['hangs up', hangUp],
  ['never answers', () => {}],
  [
    "is behind a gateway's error page",
    ((_call, res) => void res.writeHead(502).end('<html>')) as typeof hangUp,
  ],
])('calls Rigger unreachable when it %s', async (_name, handler) => {
  const rigger = await serve({ 'GET /v1/me': handler });

  await expect(
    new RiggerClient({ baseUrl: rigger.url, timeoutMs: 200 }).getCaller(),
  ).rejects.toMatchObject({
    temporary: true,
    problem: { code: 'unreachable' },
  });
});
