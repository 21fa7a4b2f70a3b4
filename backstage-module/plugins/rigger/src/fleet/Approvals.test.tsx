import { screen } from '@testing-library/react';
import { aRun } from '@rigger/testing';
import { show } from '../__testUtils__/show';
import { Approvals } from './Approvals';

it('links each waiting run to its page', async () => {
  const items = [aRun({ status: 'awaiting_approval' })];
  await show(<Approvals />, { routes: { 'GET /v1/runs': () => ({ items }) } });
  const link = await screen.findByRole('link', { name: 'Apply web-1' });
  expect(link.getAttribute('href')).toBe('/rigger/runs/run-1');
});
