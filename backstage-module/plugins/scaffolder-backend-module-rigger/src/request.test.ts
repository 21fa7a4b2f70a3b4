import {
  aBlueprint,
  aResource,
  aRun,
  aVariable,
  hangUp,
  inTurn,
  problem,
  shapes,
} from '@rigger/testing';
import { parse } from 'yaml';
import { examples } from './request.examples';
import { asUser, startTask } from './__testUtils__/task';

const accept = () => ({ resource: aResource(), run: aRun({ status: 'queued' }) });
const input = { action: 'apply', name: 'web-1' };

it.each(examples)('runs the example: $description', async ({ example }) => {
  const { rigger, step } = await startTask({ 'POST /v1/requests': accept });
  const [{ input: request }] = parse(example).steps;

  expect(await step('request', request)).toEqual({
    name: 'web-1',
    resourceId: 'res-1',
    runId: 'run-1',
    runUrl: 'https://portal.example/rigger/runs/run-1',
  });
  expect(rigger.calls).toMatchObject([{ body: request, headers: { authorization: asUser } }]);
});

it('sends nothing when the step runs again', async () => {
  const { rigger, step } = await startTask({ 'POST /v1/requests': accept });

  expect(await step('request', input)).toEqual(await step('request', input));
  expect(rigger.calls).toHaveLength(1);
});

it('repeats the idempotency key after a lost reply or a lost checkpoint', async () => {
  const { rigger, step, checkpoints } = await startTask({
    'POST /v1/requests': inTurn(hangUp, accept),
  });

  await step('request', input);
  checkpoints.clear();
  await step('request', input);

  expect(rigger.calls.map(call => call.headers['idempotency-key'])).toEqual(
    Array(3).fill('task-1/request/web-1'),
  );
});

it('fails with the reason and the hint when Rigger refuses', async () => {
  const { step } = await startTask({
    'POST /v1/requests': problem(
      422,
      'invalid_request',
      'No such region.',
      'Did you mean us-east-1?',
    ),
  });

  const said = /^No such region. Did you mean us-east-1\? \n.*changed nothing.*Start Over.*$/;
  await expect(step('request', input)).rejects.toMatchObject({
    message: expect.stringMatching(said),
    stack: expect.stringMatching(said),
  });
});

it.each([
  [
    ['ops', undefined],
    ['ops', 'web', 'shop'],
  ],
  [
    ['ops', []],
    ['ops', 'web', 'shop'],
  ],
  [
    [undefined, ['db']],
    ['infra', 'db'],
  ],
  [
    ['ops', ['db']],
    ['ops', 'db'],
  ],
  [
    ['ops', 'db'],
    ['ops', 'db'],
  ],
  [['ops'], ['ops']],
  [['', []], undefined],
])('given the tags %j, asks for %j', async (tags, wanted) => {
  const { rigger, step } = await startTask({
    'GET /v1/resources/web-1': () => aResource({ tags: ['infra', 'web', 'shop'] }),
    'POST /v1/requests': accept,
  });

  await step('request', { ...input, tags });

  expect(rigger.callsTo('POST /v1/requests')[0].body).toEqual({ ...input, tags: wanted });
});

it('does not change a resource when the form promised a new one', async () => {
  const { rigger, step } = await startTask({ 'GET /v1/resources/web-1': () => aResource() });

  await expect(step('request', { ...input, loaded: { free: true } })).rejects.toThrow(
    'has been taken since',
  );
  expect(rigger.callsTo('POST /v1/requests')).toEqual([]);
});

it('logs what Rigger did not use', async () => {
  const warnings = [{ code: 'not_used', message: 'The repository stays as it is.' }];
  const { step, log } = await startTask({ 'POST /v1/requests': () => ({ ...accept(), warnings }) });

  await step('request', { ...input, tags: ['new', []], repo: { name: 'other' } });

  expect(log[0]).toContain('The repository stays as it is.');
});

it('only validates in a dry run', async () => {
  const { rigger, step } = await startTask({ 'POST /v1/requests/validate': () => aResource() });

  const { runId } = await step('request', input, { isDryRun: true });
  await step('follow', { runId }, { isDryRun: true });

  expect(rigger.calls.map(call => call.route)).toEqual(['POST /v1/requests/validate']);
});

it('cancels the run if the task was cancelled meanwhile', async () => {
  const { rigger, step } = await startTask({
    'POST /v1/requests': accept,
    'POST /v1/runs/run-1/cancel': () => aRun(),
  });

  await expect(step('request', input, { signal: AbortSignal.abort() })).rejects.toThrow(
    'had finished before it could be cancelled',
  );

  expect(rigger.callsTo('POST /v1/runs/run-1/cancel')).toHaveLength(1);
});

it('sends what is in exact as it stands, over the other inputs', async () => {
  const { rigger, step } = await startTask({ 'POST /v1/requests': accept });
  const open = '"a":12345678901234567890,"b":{"c":[0.1234567890123456789],"d":[]},"e":"","f":null';
  const secret = '"key":"one\\n${{ two }}\\n"';
  const exact = [
    `{"inputs":{${open}},"references":{"g":"net.id"}}`,
    null,
    `{"inputs":{${secret}}}`,
  ];

  await step('request', { ...input, inputs: { a: 1 }, exact });

  expect(rigger.calls[0].text).toContain(`"inputs":{${open},${secret}}`);
  expect(rigger.calls[0].body).toHaveProperty('references', { g: 'net.id' });
});

it.each([
  [{ inputs: { id: 2 ** 64 } }, /id has a number with more digits/],
  [{ inputs: { rules: [{ share: 0.1234567890123456 }] } }, /rules has a number with more digits/],
  [{ exact: ['{"password":"hunter2"}'] }, /^Each text in exact must be JSON(?!.*hunter2)/],
])('sends nothing of %j', async (given, reason) => {
  const { rigger, step } = await startTask({ 'POST /v1/requests': accept });

  await expect(step('request', { ...input, ...given })).rejects.toThrow(reason);
  expect(rigger.calls).toEqual([]);
});

it("leaves out the empty lists that a template's own fields put in place of defaults", async () => {
  const { list, number, object, optional, string } = shapes;
  const rule = object({ port: number, cidrs: optional(list(string), ['a']), peers: list(string) });
  const { rigger, step } = await startTask({
    'GET /v1/blueprints/group/versions/v': () => aBlueprint([aVariable('rules', list(rule))]),
    'POST /v1/requests': accept,
  });
  const closed = { port: 80, cidrs: [], peers: [] };
  const loaded = { blueprint_digest: 'v', inputs: { rules: [closed] } };
  const inputs = { rules: [closed, { port: 22, cidrs: [], peers: [] }] };

  await step('request', { ...input, blueprint: 'group', inputs, loaded });

  expect(rigger.calls.at(-1)?.body).toHaveProperty('inputs.rules', [
    closed,
    { port: 22, peers: [] },
  ]);
});
