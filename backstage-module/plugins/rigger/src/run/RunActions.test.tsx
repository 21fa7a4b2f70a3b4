import { fireEvent, screen, waitFor } from '@testing-library/react';
import { aResource, aRun } from '@rigger/testing';
import { fill, press, show } from '../__testUtils__/show';
import { RunActions } from './RunActions';

it('has the name typed before a destroy is retried', async () => {
  const run = aRun({ action: 'destroy', status: 'cancelled' });
  const retry = `POST /v1/runs/${run.id}/retry`;
  const onRetried = jest.fn();
  const page = await show(<RunActions run={run} onChange={() => {}} onRetried={onRetried} />, {
    routes: { [retry]: () => ({ resource: aResource(), run }) },
  });

  await press('Retry');
  expect(await screen.findByRole('button', { name: 'Destroy' })).toHaveProperty('disabled', true);
  expect(page.callsTo(retry)).toEqual([]);
  fill(`Type ${run.resource_name} to confirm`, run.resource_name);
  await press('Destroy');
  await waitFor(() => expect(onRetried).toHaveBeenCalled());
});

it('approves a consent that came up during the apply by its own digest', async () => {
  const run = aRun({
    status: 'awaiting_approval',
    plan: { add: 1, change: 0, destroy: 0, digest: 'plan' },
    approval: { kind: 'review', reasons: [], plan_digest: 'consent', expires_at: '' },
  });
  const approve = `POST /v1/runs/${run.id}/approve`;
  const page = await show(<RunActions run={run} onChange={() => {}} onRetried={() => {}} />, {
    routes: { [approve]: () => run },
  });

  await press('Approve');

  await waitFor(() =>
    expect(page.callsTo(approve)).toMatchObject([{ body: { plan_digest: 'consent' } }]),
  );
});

it("does not tell a reviewer that the run is another team's to change", async () => {
  const run = aRun({
    status: 'awaiting_approval',
    approval: { kind: 'review', reasons: [], plan_digest: 'd', expires_at: '' },
    denied: { cancel: 'Only its members may change it.' },
  });
  await show(<RunActions run={run} onChange={() => {}} onRetried={() => {}} />);

  expect(screen.getAllByRole('button').map(button => button.textContent)).toEqual([
    'Approve',
    'Reject',
  ]);
});

const waiting = aRun({
  status: 'awaiting_approval',
  approval: { kind: 'review', reasons: [], plan_digest: 'd', expires_at: '' },
});

it('sends the typed comment with a cancel', async () => {
  const cancel = `POST /v1/runs/${waiting.id}/cancel`;
  const onChange = jest.fn();
  const page = await show(<RunActions run={waiting} onChange={onChange} onRetried={() => {}} />, {
    routes: { [cancel]: () => waiting },
  });

  fill('Comment', 'Wrong size.');
  await press('Cancel run');

  await waitFor(() => expect(onChange).toHaveBeenCalled());
  expect(page.callsTo(cancel)).toMatchObject([{ body: { comment: 'Wrong size.' } }]);
});

it('takes the second click of a double click for nothing, wherever it lands', async () => {
  const onChange = jest.fn();
  const page = await show(<RunActions run={waiting} onChange={onChange} onRetried={() => {}} />, {
    routes: { [`POST /v1/runs/${waiting.id}/approve`]: () => waiting },
  });
  function click(name: string, detail: number) {
    const button = screen.getByRole('button', { name });
    fireEvent.pointerDown(button, { detail, pointerType: 'mouse', width: 2, height: 2 });
    fireEvent.mouseDown(button, { detail });
    fireEvent.pointerUp(button, { detail, pointerType: 'mouse' });
    fireEvent.mouseUp(button, { detail });
    fireEvent.click(button, { detail });
  }

  click('Cancel run', 2);
  click('Approve', 1);

  await waitFor(() => expect(onChange).toHaveBeenCalled());
  expect(page.calls.map(({ route }) => route)).toEqual([`POST /v1/runs/${waiting.id}/approve`]);
});
