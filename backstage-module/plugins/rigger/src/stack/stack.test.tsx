import { fireEvent, screen, waitFor, within } from '@testing-library/react';
import type { Member, Resource } from '@rigger/backstage-plugin-common';
import { aBatch, anItem, aResource, aRun, events, type Handler } from '@rigger/testing';
import { fill, press, show } from '../__testUtils__/show';
import { ResourceCard } from '../resource/OverviewCard';
import { RunView } from '../run/RunView';

function aMember(key: string, changes: Partial<Member> = {}): Member {
  const facts = { id: `id-${key}`, name: `shop-${key}`, blueprint: `aws-${key}` };
  return { member: key, status: 'ready', ...facts, ...changes };
}

const members = [
  aMember('network'),
  aMember('db', { after: ['network'], cost: { monthly_usd: 14 }, drift: 'drifted' }),
];
const aStack = (changes: Partial<Resource> = {}) =>
  aResource({ name: 'shop', members, ...changes });

function showCard(resource: Resource, routes: Record<string, Handler> = {}) {
  const all = { 'GET /v1/resources/res-1': () => resource, ...routes };
  return show(<ResourceCard id="res-1" />, { routes: all });
}

async function menu() {
  await press('More');
  return (await screen.findAllByRole('menuitem')).map(item => item.textContent);
}

it('says in words all that the graph draws, and offers nothing that needs a state', async () => {
  await showCard(aStack());
  const db = await screen.findByRole('listitem', { name: 'db' });
  expect(db.textContent).toBe('dbaws-dbReady$14.00/monthChanged outside RiggerAfter network');
  expect(within(db).getByRole('link').getAttribute('href')).toBe('/rigger/resources/id-db');
  const offered = await menu();
  expect(offered).toContain('Upgrade');
  expect(offered).not.toContain('Forget an object');
});

it('says why a member has no price', async () => {
  const charges = [{ address: 'network/aws_eip.this', what: 'Use', basis: 'by_use' as const }];
  await showCard(aStack({ charges }));
  const network = await screen.findByRole('listitem', { name: 'network' });
  expect(network.textContent).toContain('billed by use');
});

it("leads from a member to its stack, and leaves out what is the stack's to do", async () => {
  const denied = { edit: 'Change shop.', destroy: 'Destroy shop.', release: 'Not a member.' };
  await showCard(aResource({ name: 'shop-db', stack: 'shop', member: 'db', denied }), {
    'GET /v1/resources/shop': () => aStack({ id: 'res-2' }),
  });
  await screen.findByRole('link', { name: 'shop' });
  screen.getByRole('button', { name: 'Check for drift' });
  expect(screen.queryByRole('button', { name: /Destroy|Edit inputs/ })).toBeNull();
  expect(await menu()).toEqual([
    'Apply again',
    'Revert drift automatically',
    'Replace an object',
    'Forget an object',
  ]);
});

it('says what a half-done stack has, and offers Retry and Destroy', async () => {
  const error = { code: 'apply_failed', message: 'No capacity.', run_id: 'run-db' };
  const left = [
    aMember('network'),
    aMember('db', { status: 'failed', error }),
    aMember('role', { id: undefined, status: undefined }),
  ];
  await showCard(
    aStack({ status: 'failed', members: left, error: { ...error, run_id: 'run-1' } }),
    {
      'GET /v1/runs/run-1': () => aRun({ status: 'failed' }),
    },
  );
  await screen.findByRole('button', { name: 'Retry' });
  screen.getByRole('button', { name: 'Destroy what exists' });
  expect(document.body.textContent).toMatch(
    /db failed, and may exist in part\. No capacity\..*In place: network\.Not there: role\./,
  );
});

it.each([
  ['takes one confirmation for all that goes', [], 1],
  ['is held back by a member that cannot go', [{ code: 'conflict', message: 'It is full.' }], 0],
])('the destroy of a stack %s', async (_, problems, sent) => {
  const forecast = { current: aStack(), problems, summary: ['Nobody has to approve it.'] };
  const { callsTo } = await showCard(aStack(), {
    'POST /v1/requests/forecast': () => forecast,
    'GET /v1/resources/shop-db/snapshots': () => ({ items: [], restore: { name: 'shop-db' } }),
    'GET /v1/resources/shop-network/snapshots': () => ({ items: [] }),
    'POST /v1/requests': () => ({ run: aRun({ action: 'destroy' }) }),
  });
  await press('Destroy');
  const going = await screen.findByRole('group', { name: 'What goes' });
  expect(going.textContent).toMatch(/shop-db.*shop-network/);
  const stays = await screen.findByRole('group', { name: 'What stays' });
  expect(stays.textContent).toContain('The last snapshot of shop-db,');
  screen.getByText(problems[0]?.message ?? forecast.summary[0]);
  fill('Type shop to confirm', ' Shop ');
  const confirm = within(screen.getByRole('dialog')).getByRole('button', { name: 'Destroy' });
  expect(confirm.hasAttribute('disabled')).toBe(sent === 0);
  fireEvent.click(confirm);
  await waitFor(() => expect(callsTo('POST /v1/requests')).toHaveLength(sent));
});

it("shows every member's plan or estimate on the run's page, under one approval", async () => {
  const totals = { add: 1, change: 0, destroy: 0, digest: 'p' };
  const change = { address: 'aws_vpc.this', type: 'aws_vpc', action: 'create' as const };
  const cost_after = { monthly_usd: 14 };
  const inputs = [{ path: 'subnet_ids', unknown: true }];
  const items = [
    anItem('shop-network', { member: 'network', plan: totals, plan_run_id: 'plan-1' }),
    anItem('shop-db', {
      member: 'db',
      after: ['shop-network'],
      unplanned: true,
      plan: { ...totals, add: 0, inputs, cost_after },
    }),
  ];
  const run = aRun({
    status: 'awaiting_approval',
    leads_batch_id: 'batch-1',
    plan: { ...totals, cost_before: { monthly_usd: 0 }, cost_after },
    approval: { kind: 'review', reasons: [], plan_digest: 'all', expires_at: '2030-01-01T00:00Z' },
  });
  const { callsTo } = await show(<RunView id="run-1" onStatus={() => {}} onRetried={() => {}} />, {
    routes: {
      'GET /v1/runs/run-1': () => run,
      'GET /v1/runs/run-1/logs': events(),
      'GET /v1/runs/plan-1': () => aRun({ plan: { ...totals, changes: [change] } }),
      'GET /v1/batches/batch-1': () => aBatch({ kind: 'stack', run_id: 'run-1', items }),
      'POST /v1/runs/run-1/approve': () => run,
    },
  });
  await screen.findByText('aws_vpc.this');
  screen.getByText('1 to add, and 1 member not planned yet');
  screen.getByText('Whole cost: $0.00/month → $14.00/month');
  expect(screen.getByRole('listitem', { name: 'shop-db' }).textContent).toMatch(
    /EstimatedNot planned yetEstimate: \$14\.00.*until shop-network exists.*subnet_ids\(known after apply\)/,
  );
  const log = screen.getByRole('link', { name: 'Log of shop-network' });
  expect(log.getAttribute('href')).toBe('/rigger/runs/plan-1');
  await press('Approve');
  await waitFor(() =>
    expect(callsTo('POST /v1/runs/run-1/approve')[0].body).toMatchObject({ plan_digest: 'all' }),
  );
});
