import { costChange, monthly } from './money';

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
