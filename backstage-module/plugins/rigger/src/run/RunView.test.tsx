import { screen, waitFor } from '@testing-library/react';
import { RiggerError, type Resource, type Run } from '@rigger/backstage-plugin-common';
import { aResource, aRun, events } from '@rigger/testing';
import { press, show } from '../__testUtils__/show';
import { ErrorAlert } from '../parts/ErrorAlert';
import { RetryRow } from '../resource/RetryRow';
import { stateOf } from '../text/names';
import { exactTime } from '../text/time';
import { RunHistory } from './RunHistory';
import { RunView } from './RunView';

const [decided, ended] = ['2026-01-01T09:00:00Z', '2026-01-01T10:00:00Z'];
const approval = { kind: 'review' as const, reasons: [], plan_digest: 'd', expires_at: '' };
const nothing = () => {};

async function showRun(run: Run, resource: Partial<Resource> = {}) {
  const onRetried = jest.fn();
  const page = await show(<RunView id={run.id} onStatus={nothing} onRetried={onRetried} />, {
    routes: {
      'GET /v1/runs/run-1': () => run,
      'GET /v1/runs/run-1/logs': events(['end', run]),
      'GET /v1/resources/res-1': () => aResource(resource),
      'POST /v1/requests': () => ({ resource: aResource(), run: aRun({ id: 'run-2' }) }),
    },
  });
  const panel = await screen.findByRole('region', { name: /^web-1: / });
  return { page, onRetried, text: panel.textContent };
}

it('lists what each run does, and when it was decided and ended', async () => {
  const run = aRun({
    title: 'Resize to t3.small',
    approval: { ...approval, decision: 'approved', decided_at: decided },
    finished_at: ended,
  });
  await show(<RunHistory runs={[run]} hrefOf={id => id} />);

  const text = screen.getByRole('link').textContent;
  expect(text).toContain('Resize to t3.small');
  expect(text).toContain(`Approved ${exactTime(decided)}Ended ${exactTime(ended)}`);
});

it.each([
  ['succeeded', 'The cancel came too late: the run finished, and nothing was undone.'],
  ['failed', 'The cancel came too late: the run failed'],
  ['applying', 'may still finish'],
  ['cancelled', 'Cancelled by guest'],
] as const)('says what came of the cancel of a run that is %s', async (status, words) => {
  const asked = { cancelled_by: 'user:default/guest', cancelled_at: decided };
  const { text } = await showRun(aRun({ status, ...asked, cancel_comment: 'Wrong size.' }));

  expect(text).toContain(words);
  expect(text).toContain(`by guest on ${exactTime(decided)}: Wrong size.`);
});

it('does not call destroyed what never existed', () => {
  expect(stateOf(aResource({ status: 'destroyed', never_created: true }))).toBe('never_created');
  expect(stateOf(aResource({ status: 'destroyed' }))).toBe('destroyed');
});

it("lets a failure's advice be followed on the run's page", async () => {
  const error = { code: 'aws_error', message: 'No.', hint: 'Apply it again, or destroy it.' };
  const { page, onRetried } = await showRun(aRun({ status: 'failed', error }), {
    status: 'failed',
  });

  await press('Apply again');

  await waitFor(() => expect(onRetried).toHaveBeenCalled());
  expect(page.callsTo('POST /v1/requests')).toMatchObject([
    { body: { action: 'apply', name: 'web-1', preview: true } },
  ]);
  screen.getByRole('button', { name: 'Destroy' });
});

it("lets the run that a resource's card tells of be retried there", async () => {
  const resource = aResource({ error: { code: 'aws_error', message: 'No.', run_id: 'run-1' } });
  const onSubmitted = jest.fn();
  await show(<RetryRow resource={resource} onChange={nothing} onSubmitted={onSubmitted} />, {
    routes: {
      'GET /v1/runs/run-1': () => aRun({ status: 'failed' }),
      'POST /v1/runs/run-1/retry': () => ({ resource, run: aRun({ id: 'run-2' }) }),
    },
  });

  await press('Retry');

  await waitFor(() => expect(onSubmitted).toHaveBeenCalled());
});

it('names the environment, and says why each row of steps was taken', async () => {
  const step = { name: 'check', started_at: decided, finished_at: decided };
  const steps = [1, 2].map(attempt => ({ ...step, attempt }));
  const waiting = { status: 'awaiting_approval', options: { preview: true }, attempt: 2 } as const;
  const { text } = await showRun(aRun({ ...waiting, environment: 'prod', approval, steps }));
  expect(text).toContain('environment prod');
  expect(text).toMatch(/Preview.*Check.*After the confirmation.*Check/);
});

it('links to the run that a resource is busy with, and says so only until that ends', async () => {
  const id = '0f8fad5b-d9cb-469f-a165-70867728950e';
  const detail = `web-1 is busy with run ${id}.`;
  const error = new RiggerError({ status: 409, code: 'run_active', detail, run_id: id });
  let run = aRun({ id, status: 'applying' });
  await show(<ErrorAlert error={error} />, { routes: { [`GET /v1/runs/${id}`]: () => run } });

  expect(screen.getByRole('link', { name: '0f8fad5b' }).getAttribute('href')).toBe(
    `/rigger/runs/${id}`,
  );
  run = { ...run, status: 'succeeded' };
  await waitFor(() => expect(screen.queryByRole('alert')).toBeNull());
});

it('says why no worker takes a run, and which pool had it', async () => {
  const stranded = { code: 'no_worker', message: 'The pool has none.', hint: 'Start one.' };
  const { text } = await showRun(aRun({ status: 'queued', pool: 'prod', stranded }));
  expect(text).toMatch(/pool prod.*The pool has none.Start one./);
});
