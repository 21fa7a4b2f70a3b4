import { screen } from '@testing-library/react';
import { aRun } from '@rigger/testing';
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
