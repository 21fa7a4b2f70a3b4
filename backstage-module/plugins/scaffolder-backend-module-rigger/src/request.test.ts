import { aResource, aRun, hangUp, inTurn, problem } from '@rigger/testing';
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

  await expect(step('request', input)).rejects.toThrow('No such region. Did you mean us-east-1?');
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

  await step('request', input, { signal: AbortSignal.abort() });

  expect(rigger.callsTo('POST /v1/runs/run-1/cancel')).toHaveLength(1);
});
