import { aResource } from '@rigger/testing';
import { askedCost, costChange, monthly, presentCost, withType } from './money';

const cost = (monthly_usd: number) => ({ monthly_usd });

it('marks a borrowed price, and never shows a missing one as zero', () => {
  expect(monthly({ monthly_usd: 1234.5, approximate: true })).toBe('about $1,234.50/month');
  expect(monthly(undefined)).toBe('price unknown');
});

it.each([
  [cost(7.59), cost(30.37), '$7.59/month → $30.37/month (+$22.78)'],
  [cost(7.59), cost(0), '$7.59/month → $0.00/month (−$7.59)'],
  [cost(0), cost(7.59), '$0.00/month → $7.59/month'],
  [cost(0.1 + 0.2), cost(0.3), '$0.30/month, unchanged'],
  [cost(7.59), undefined, '$7.59/month → price unknown'],
  [undefined, undefined, undefined],
])('describes the change from %j to %j', (cost_before, cost_after, expected) => {
  expect(costChange({ cost_before, cost_after })).toBe(expected);
});

it('says when a comparison is of an instance that stays stopped', () => {
  const plan = { cost_before: cost(12.84), cost_after: cost(20.43), cost_while_running: true };
  expect(costChange(plan)).toBe('$12.84/month → $20.43/month (+$7.59) while it runs');
});

it('counts only the disk of a stopped instance', () => {
  const running = { monthly_usd: 12.84, stopped_usd: 1.6 };
  expect(presentCost(aResource({ cost: running, power: 'running' }))).toBe('$12.84/month');
  expect(presentCost(aResource({ cost: running, power: 'stopped' }))).toBe('$1.60/month');
  expect(presentCost(aResource({ cost: cost(7.59), power: 'stopped' }))).toBe('$0.00/month');
});

it('tells a create without a price from one that is free', () => {
  const waiting = aResource({ applied: false, active_run_id: 'run-1', cost: cost(0) });
  expect(presentCost(waiting)).toBe('nothing exists yet');
  expect(askedCost(waiting)).toBe('the price asked for is unknown');
  expect(askedCost({ ...waiting, asked_cost: cost(0) })).toBe('$0.00/month asked for');
  expect(askedCost({ ...waiting, applied: true })).toBeUndefined();
});

it('prices another type with the disk and the address that stay', () => {
  const charge = { address: 'aws_instance.this', what: '', basis: 'list_price' } as const;
  const charges = [
    { ...charge, monthly_usd: 7.59, instance: true },
    { ...charge, monthly_usd: 1.6 },
    { ...charge, monthly_usd: 3.65 },
  ];
  expect(monthly(withType(aResource({ charges }), cost(15.18)))).toBe('$20.43/month');
  expect(withType(aResource({ charges }), undefined)).toBeUndefined();
});
