import type { JsonObject } from '@backstage/types';
import { parseJson, type Run } from '@rigger/backstage-plugin-common';
import { aLine, aResource, aRun, events, inTurn, problem, type Handler } from '@rigger/testing';
import { parse } from 'yaml';
import { examples } from './follow.examples';
import { asUser, startTask } from './__testUtils__/task';

const runId = 'run-1';
const failed = aRun({
  status: 'failed',
  error: { code: 'capacity', message: 'No capacity.', hint: 'Try another type.' },
});
const retried = aRun({ id: 'run-2' });

/** Rigger with one run, whose stream is `stream`. A retry of it succeeds. */
function startWith(run: Run, stream: Handler, more: Record<string, Handler> = {}) {
  return startTask({
    'GET /v1/runs/run-1': () => run,
    'GET /v1/runs/run-1/logs': stream,
    'GET /v1/resources/res-1': () => aResource(),
    'POST /v1/runs/run-1/retry': () => ({ run: retried }),
    'GET /v1/runs/run-2': () => retried,
    'GET /v1/runs/run-2/logs': events(['end', retried]),
    ...more,
  });
}

it.each(examples)('runs the example: $description', async ({ example }) => {
  const { step, log } = await startWith(aRun({ status: 'planning' }), (call, res) => {
    const rest: [string, object][] = [
      ['run', aRun({ status: 'applying' })],
      ['log', aLine(2)],
      ['end', aRun()],
    ];
    if (call.query.get('after') === '0') rest.unshift(['log', aLine(1)]);
    events(...rest)(call, res);
  });

  const outputs: Record<string, JsonObject> = { request: { runId } };
  for (const { id, input } of parse(example).steps) {
    const rendered = Object.entries<string>(input).map(([key, value]) => {
      const reference = value.match(/steps\.(\w+)\.output\.(\w+)/);
      return [key, reference ? outputs[reference[1]][reference[2]] : value];
    });
    outputs[id] = await step('follow', Object.fromEntries(rendered), { step: { id } });
  }

  expect(log).toEqual(['line 1', 'line 2']);
  expect(Object.values(outputs).at(-1)).toEqual({
    status: 'succeeded',
    runId,
    runUrl: 'https://portal.example/rigger/runs/run-1',
    lastLine: 2,
    repoUrl: 'https://git.example/infra/web-1',
    entityRef: 'resource:default/web-1',
    outputs: aResource().outputs,
  });
});

it('says why the cause of a private failure is not in the task', async () => {
  const hidden = { ...failed, concealed: true };
  const { step } = await startWith(hidden, events(['end', hidden]));
  await expect(step('follow', { runId })).rejects.toThrow(
    'failed. Other people can read this task, so the cause is only on the page of the run.\n\n[Open',
  );
});

it('reports a failure first, even one that it missed, and retries the run on Retry', async () => {
  const { rigger, step } = await startWith(failed, events(['end', failed]));

  await expect(step('follow', { runId })).rejects.toThrow(
    'The apply of web-1 failed. No capacity. Try another type.\n\n[Open the run](https://portal.example/rigger/runs/run-1)',
  );
  expect(rigger.callsTo('POST /v1/runs/run-1/retry')).toEqual([]);

  expect(await step('follow', { runId, after: 7 })).toMatchObject({
    runId: 'run-2',
    status: 'succeeded',
    lastLine: 0,
  });
  expect(rigger.callsTo('POST /v1/runs/run-1/retry')).toMatchObject([
    { headers: { authorization: asUser, 'idempotency-key': 'task-1/retry/run-1' } },
  ]);
});

it('follows a retry that was started elsewhere', async () => {
  const { rigger, step } = await startWith(failed, events(['end', failed]), {
    'GET /v1/resources/res-1': () => aResource({ last_run_id: 'run-2' }),
  });

  expect(await step('follow', { runId })).toMatchObject({ runId: 'run-2' });
  expect(rigger.callsTo('POST /v1/runs/run-1/retry')).toEqual([]);
});

it('leaves Retry to the step that failed', async () => {
  const applying = aRun({ status: 'applying' });
  const { step } = await startWith(
    failed,
    inTurn(events(['run', applying]), events(['end', failed])),
    {
      'GET /v1/runs/run-1': inTurn(
        () => applying,
        () => failed,
      ),
    },
  );
  const runTask = async () => {
    await step('follow', { runId, until: 'planned' }, { step: { id: 'plan' } });
    return step('follow', { runId }, { step: { id: 'apply' } });
  };

  await expect(runTask()).rejects.toThrow('No capacity.');
  expect(await runTask()).toMatchObject({ status: 'succeeded' });
});

it('ends with the plan and a link when the run waits for approval', async () => {
  const approval = {
    kind: 'review' as const,
    reasons: ['It costs 300 USD.'],
    plan_digest: 'd',
    expires_at: '',
  };
  const waiting = aRun({ status: 'awaiting_approval', approval });
  const { step, log } = await startWith(waiting, events(['log', aLine(1)], ['run', waiting]));

  expect(await step('follow', { runId })).toMatchObject({
    status: 'awaiting_approval',
    waitsFor: expect.stringMatching(/^When this task ended, .* was waiting for an approver/),
  });
  expect(log).toEqual(['line 1', expect.stringMatching(/rigger\/runs\/run-1.*It costs 300 USD/)]);
});

it('cancels the run with the task', async () => {
  const cancel = new AbortController();
  const applying = aRun({ status: 'applying' });
  const { rigger, step } = await startWith(applying, () => cancel.abort(), {
    'POST /v1/runs/run-1/cancel': () => applying,
    'GET /v1/runs/run-1': inTurn(
      () => applying,
      () => applying,
      () => aRun({ status: 'cancelled', cancelled_by: 'user:default/guest' }),
    ),
  });

  await expect(step('follow', { runId }, { signal: cancel.signal })).rejects.toThrow(
    /cancelled by user:default\/guest.*web-1 exists in us-east-1 as the instance i-1.*Retry/s,
  );
  expect(rigger.callsTo('POST /v1/runs/run-1/cancel')).toHaveLength(1);
});

it('says that the run may go on when it cannot be cancelled', async () => {
  const cancel = new AbortController();
  const { step } = await startWith(aRun({ status: 'applying' }), () => cancel.abort(), {
    'POST /v1/runs/run-1/cancel': problem(403, 'forbidden', 'Not yours.'),
  });

  await expect(step('follow', { runId }, { signal: cancel.signal })).rejects.toThrow(
    /may go on. Not yours.*runs\/run-1/,
  );
});

it('gives no entity for a destroyed resource', async () => {
  const { step } = await startWith(aRun(), events(['end', aRun()]), {
    'GET /v1/resources/res-1': () => aResource({ id: 'res-0', status: 'destroyed' }),
  });

  expect(await step('follow', { runId })).not.toHaveProperty('entityRef');
});

it('hands a later step every digit of an output', async () => {
  const outputs = parseJson<JsonObject>('{"ids":[12345678901234567890],"port":443}');
  const { step } = await startWith(aRun(), events(['end', aRun()]), {
    'GET /v1/resources/res-1': () => aResource({ outputs }),
  });

  expect(await step('follow', { runId })).toHaveProperty('outputs', {
    ids: ['12345678901234567890'],
    port: 443,
  });
});
