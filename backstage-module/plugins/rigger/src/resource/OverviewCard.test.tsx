import { EntityProvider } from '@backstage/plugin-catalog-react';
import { screen } from '@testing-library/react';
import { RIGGER_ID_ANNOTATION, type Change, type Resource } from '@rigger/backstage-plugin-common';
import { aResource } from '@rigger/testing';
import { show } from '../__testUtils__/show';
import { ChangeList } from '../parts/ChangeList';
import { OverviewCard } from './OverviewCard';

async function showCard(changes: Partial<Resource>) {
  const metadata = { name: 'web-1', annotations: { [RIGGER_ID_ANNOTATION]: 'res-1' } };
  await show(
    <EntityProvider entity={{ apiVersion: 'v1', kind: 'Resource', metadata }}>
      <OverviewCard />
    </EntityProvider>,
    { routes: { 'GET /v1/resources/res-1': () => aResource(changes) } },
  );
  await screen.findByText('Region');
  return screen.getByRole('region', { name: 'Rigger' });
}

const rows = () => screen.getAllByRole('row').map(row => row.textContent);
const tcp = (port: number, ...cidr_blocks: string[]) => ({
  protocol: 'tcp',
  from_port: port,
  to_port: port,
  cidr_blocks,
  security_groups: null,
});
const group: Change = { address: 'group', type: 'aws_security_group', action: 'update' };

it('names the second account, on the card and in a plan', async () => {
  const other_accounts = [{ alias: 'aws.dns', account_id: '333333333333', region: 'us-east-1' }];
  const changes = [{ ...group, account_id: '333333333333' }];
  const card = await showCard({ other_accounts, drift: { status: 'drifted', changes } });
  expect(card.textContent).toContain('Also inAccount 333333333333us-east-1, through aws.dns');
  expect(card.textContent).toContain('group in account 333333333333');
});

it('shows the required tags, and which are behind', async () => {
  const card = await showCard({ required_tags: { unit: '4711' }, tags_behind: ['stage'] });
  expect(card.textContent).toContain('unit: 4711Out of date until the next apply: stage');
});

it('names the port that was opened outside Rigger, and no rule that stayed', async () => {
  const before = [tcp(22, '10.0.0.0/8'), { ...tcp(0), protocol: '-1', self: true }];
  const after = [tcp(22, '0.0.0.0/0', '10.0.0.0/8')];
  const changes = [{ ...group, attributes: [{ path: 'ingress', before, after }] }];
  await showCard({ drift: { status: 'drifted', changes } });
  expect(rows()).toEqual([
    'ingressadded TCP port 22 from 0.0.0.0/0 (anywhere)',
    "ingressremoved All traffic from the group's own members",
  ]);
});

it("shows a plan's new rule, not the shift of the rules after it", async () => {
  const before = [tcp(443, '10.0.0.0/8')];
  const change: Change = {
    ...group,
    rule_lists: [{ path: 'ingress', before, after: [tcp(22, '10.0.0.0/8'), ...before] }],
    attributes: [
      { path: 'ingress[0].from_port', before: 443, after: 22 },
      { path: 'tags["a"]', after: 'b' },
    ],
  };
  await show(<ChangeList changes={[change]} />);
  expect(rows()).toEqual(['ingressadded TCP port 22 from 10.0.0.0/8', 'tags["a"]null → "b" ']);
});

it('gives an entry as it is when its words are not those of a rule', async () => {
  const after = [{ protocol: 'tcp', cidr_block: '10.0.0.0/8' }];
  await show(<ChangeList changes={[{ ...group, attributes: [{ path: 'ingress', after }] }]} />);
  expect(rows()).toEqual([`ingressadded ${JSON.stringify(after[0])}`]);
});

it('shows automatic revert, and what the schedule does next', async () => {
  const card = await showCard({
    auto_revert: true,
    abilities: ['power'],
    schedule: { start: '08:00', stop: '18:00', time_zone: 'Asia/Tokyo' },
    scheduled_at: '2099-01-05T09:00:00Z',
  });
  expect(card.textContent).toContain('Reverted automatically');
  expect(card.textContent).toMatch(/Next change: stops in .*\(Mon 5 Jan 2099, 18:00 GMT\+9\)/);
});

it.each([
  ['ready', 'warning'],
  ['failed', 'danger'],
] as const)('gives the error of a %s resource the tone %s', async (status, tone) => {
  const card = await showCard({ status, error: { code: 'policy_denied', message: 'Not that.' } });
  expect(card.querySelector(`[data-status=${tone}]`)?.textContent).toContain('Not that.');
});

it('offers to make a repository again, and links to none that is gone', async () => {
  const card = await showCard({ repo_state: 'gone' });
  expect(card.textContent).toMatch(/The repository is gone.*Restore repository/);
  expect(screen.queryByText('Repository')).toBeNull();
});

it('says that a private owner’s values are left out', async () => {
  expect((await showCard({ concealed: true, outputs: {} })).textContent).toContain('Private to');
});

it.each([
  [undefined, []],
  [['power'], ['Stop', 'Schedule']],
  [
    ['power', 'resize'],
    ['Resize', 'Stop', 'Schedule'],
  ],
])('offers what a resource with the abilities %j can do', async (abilities, offered) => {
  const card = await showCard({ abilities, instance_type: 't3.micro' });
  const labels = Array.from(card.querySelectorAll('button'), button => button.textContent ?? '');
  expect(labels.filter(label => /^(Resize|Stop|Schedule)$/.test(label))).toEqual(offered);
});

it('shows what is billed first, and what is asked for beneath', async () => {
  const card = await showCard({
    power: 'stopped',
    cost: { monthly_usd: 12.84, stopped_usd: 1.6 },
    asked_cost: { monthly_usd: 0 },
  });
  expect(card.textContent).toContain(
    'Cost$1.60/month$12.84/month while it runs$0.00/month asked for',
  );
});

it('does not say that a cancel has left a restarted instance as it was', async () => {
  const message = 'The apply was cancelled. The instance was restarted.';
  const card = await showCard({ status: 'ready', error: { code: 'cancelled', message } });
  expect(card.textContent).toContain(message);
  expect(card.textContent).not.toContain('as it was');
});
