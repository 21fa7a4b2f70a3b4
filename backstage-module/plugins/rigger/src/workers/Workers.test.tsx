import { fireEvent, screen, waitFor } from '@testing-library/react';
import type { Pool, Worker, Workforce } from '@rigger/backstage-plugin-common';
import { fill, press, show } from '../__testUtils__/show';
import { Workers } from './Workers';

const now = new Date().toISOString();

const aWorker = (fields: Partial<Worker>): Worker => ({
  id: 'w',
  host: 'worker-0',
  version: 'v0.3.0',
  accounts: ['prod'],
  busy: 1,
  slots: 4,
  started_at: now,
  seen_at: now,
  present: true,
  ...fields,
});

const prod: Pool = {
  name: 'prod',
  accounts: ['prod'],
  created_by: 'user:default/admin',
  created_at: now,
  tokens: [
    { id: 'new', created_at: now },
    { id: 'old', created_at: now, expires_at: now },
  ],
  workers: [aWorker({ token_id: 'old', old_token: true, unconfined: 'No Landlock.' })],
  queue: { waiting: 2, since: new Date(Date.now() - 300_000).toISOString() },
};

const force: Workforce = {
  pools: [prod],
  workers: [aWorker({ host: 'beside-db', present: false })],
  queue: { waiting: 0 },
  accounts: ['dev', 'prod'],
  unserved: ['dev'],
  stranded: { waiting: 0 },
};

const issued = () => ({ id: 't', pool: 'dev', secret: 'rgr_pool_SECRET' });

const showWorkers = () =>
  show(<Workers />, {
    routes: {
      'GET /v1/workforce': () => force,
      'POST /v1/pools': issued,
      'POST /v1/pools/prod/tokens': issued,
      'DELETE /v1/pools/prod/tokens/old': () => ({}),
    },
  });

it('shows each group with its queue, and what is wrong with a worker', async () => {
  await showWorkers();
  const pool = await screen.findByRole('region', { name: 'Pool prod' });
  expect(pool.textContent).toMatch(/2 runs waiting, the oldest for 5 min/);
  expect(pool.textContent).toMatch(/worker-0Still on an old token.*1 of 4.*No Landlock/);
  const direct = screen.getByRole('region', { name: 'Workers with a database' });
  expect(direct.textContent).toMatch(/No run waits.*beside-dbAbsent/);
  screen.getByText('No worker is present for dev.');
});

it('creates a pool, and shows its secret once', async () => {
  const page = await showWorkers();
  await press('Create a pool');
  fill('Name', 'dev');
  fireEvent.click(screen.getByRole('checkbox', { name: 'dev' }));
  await press('Create');
  await screen.findByDisplayValue('rgr_pool_SECRET');
  expect(page.callsTo('POST /v1/pools').map(({ body }) => body)).toEqual([
    { name: 'dev', accounts: ['dev'] },
  ]);
  await press('Done');
  expect(screen.queryByDisplayValue('rgr_pool_SECRET')).toBeNull();
});

it('rotates with the grace that was typed, and revokes only what was chosen', async () => {
  const page = await showWorkers();
  await press('Rotate token');
  fill('Older tokens go on for', '2h');
  await press('Issue');
  await press('Done');
  expect(page.callsTo('POST /v1/pools/prod/tokens').map(({ body }) => body)).toEqual([
    { grace: '2h' },
  ]);

  await press('Revoke tokens');
  fireEvent.click(screen.getByRole('checkbox', { name: /^Old token.*used by 1 worker$/ }));
  await press('Revoke');
  await waitFor(() => expect(screen.queryByRole('dialog')).toBeNull());
  expect(page.callsTo('DELETE /v1/pools/prod/tokens/old')).toHaveLength(1);
});
