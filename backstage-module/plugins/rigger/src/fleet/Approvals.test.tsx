import { screen } from '@testing-library/react';
import { aBatch, aRun } from '@rigger/testing';
import { show } from '../__testUtils__/show';
import { Approvals } from './Approvals';

it('links each waiting run to its page', async () => {
  const items = [aRun({ status: 'awaiting_approval', title: 'Resize to m5.large' })];
  await show(<Approvals />, { routes: { 'GET /v1/runs': () => ({ items }) } });
  const link = await screen.findByRole('link', { name: 'web-1: Resize to m5.large' });
  expect(link.getAttribute('href')).toBe('/rigger/runs/run-1');
});

it('takes neither a wait before the plan nor a forget for a run that changes nothing', async () => {
  const plan = { add: 0, change: 0, destroy: 0, digest: 'd' };
  const items = [
    aRun({ status: 'awaiting_approval', plan: undefined }),
    aRun({ id: 'run-2', status: 'awaiting_approval', plan, asks: ['Forget aws_instance.this.'] }),
  ];
  await show(<Approvals />, { routes: { 'GET /v1/runs': () => ({ items }) } });
  await screen.findByText('No plan yet');
  screen.getByText('Nothing changes in the cloud');
  expect(screen.queryByText('No changes')).toBeNull();
});

it('lists a waiting batch once, and asks for none of the runs of its items', async () => {
  const routes = {
    'GET /v1/runs': () => ({ items: [] }),
    'GET /v1/batches': () => ({ items: [aBatch({ waiting: true })] }),
  };
  const { callsTo } = await show(<Approvals />, { routes });
  const link = await screen.findByRole('link', { name: 'Roll out jobs v2' });
  expect(link.getAttribute('href')).toBe('/rigger/batches/batch-1');
  expect(screen.queryByText('Nothing is waiting')).toBeNull();
  expect(callsTo('GET /v1/runs')[0].query.get('items')).toBe('false');
  expect(callsTo('GET /v1/batches')[0].query.get('waiting')).toBe('true');
});
