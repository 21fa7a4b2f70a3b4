import { screen, waitFor } from '@testing-library/react';
import { aBatch, anItem, type Handler } from '@rigger/testing';
import { fill, press, show } from '../__testUtils__/show';
import { Blueprints } from './Blueprints';

const versions = [
  { blueprint: 'jobs', label: '2', digest: 'new', current: true, resources: 0 },
  { blueprint: 'jobs', label: '1', digest: 'old', current: false, resources: 3 },
];
const variables = ['size', 'text'].map(name => ({
  name,
  type: 'number',
  shape: { kind: 'number' },
  required: true,
  description: '',
}));
const upgrades = [
  { name: 'a', to_label: '2', needs: ['size'] },
  { name: 'b', to_label: '2' },
  { name: 'c', to_label: '2', skipped: { code: 'run_active', message: 'It is busy.' } },
];
const stages = ['dev', 'prod'].map(name => ({ environments: [name], resources: 1 }));
const problem = { code: 'invalid_request', field: 'inputs.size', message: 'a lacks size.' };

const routes: Record<string, Handler> = {
  'GET /v1/blueprint-versions': () => ({ items: versions }),
  'GET /v1/blueprints/jobs/versions/current': () => ({ name: 'jobs', digest: 'new', variables }),
  'GET /v1/batches': () => ({ items: [] }),
  'POST /v1/batches/forecast': () => ({ stages, upgrades, problem }),
  'POST /v1/batches': () => aBatch(),
};

it('asks for what the new version needs, and leads to the plans', async () => {
  const { callsTo, address } = await show(<Blueprints />, { routes });
  await press('Roll out jobs');
  await screen.findByText(/It moves 2 resources to version 2/);
  screen.getByText('Stage 2: prod, 1 resource');
  screen.getByText('c: It is busy.');
  expect(screen.queryByLabelText('Text')).toBeNull();

  fill('Size', '7');
  fill('Resources at a time', '0');
  await press('Make the plans');
  await screen.findByText('Give a whole number from 1 to 50.');
  fill('Resources at a time', ' 12 ');
  await press('Make the plans');
  await waitFor(() => expect(address()).toBe('/rigger/batches/batch-1'));
  expect(callsTo('POST /v1/batches').map(({ body }) => body)).toMatchObject([
    { rollout: { blueprint: 'jobs', answers: { jobs: { size: 7 } } }, width: 12, preview: true },
  ]);
});

it("shows a stopped rollout on its blueprint's row, and offers no second one", async () => {
  const items = [anItem('a', { status: 'failed' }), anItem('b')];
  const stopped = aBatch({ blueprint: 'jobs', status: 'stopped', items });
  await show(<Blueprints />, {
    routes: { ...routes, 'GET /v1/batches': () => ({ items: [stopped] }) },
  });
  const link = await screen.findByRole('link', { name: 'Roll out jobs v2' });
  expect(link.closest('tr')?.textContent).toMatch(/current.*Stopped1 failed, 1 planned/);
  expect(screen.queryByRole('button', { name: 'Roll out jobs' })).toBeNull();
});
