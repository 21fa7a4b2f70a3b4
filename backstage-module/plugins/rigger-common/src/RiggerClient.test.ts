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

it('keeps every digit of a reply, of a streamed run and of a request', async () => {
  const numbers = '{"big":12345678901234567890,"fine":[0.1234567890123456789,1.10],"plain":0.5}';
  const rigger = await serve({
    'GET /v1/resources/web-1': (_call, res) => void res.end(`{"inputs":${numbers}}`),
    'GET /v1/runs/run-1/logs': (_call, res) => void res.end(`event: end\ndata: ${numbers}\n\n`),
    'POST /v1/requests': () => ({}),
  });
  const client = new RiggerClient({ baseUrl: rigger.url });

  const { inputs } = await client.getResource('web-1');
  await client.submit({ action: 'apply', name: 'web-1', inputs });
  const { value: event } = await client.followRun('run-1').next();

  expect(inputs.plain).toBe(0.5);
  expect(rigger.callsTo('POST /v1/requests')[0].text).toContain(numbers);
  expect(JSON.stringify(event)).toContain(numbers);
});
