import fc from 'fast-check';
import { costBars, total } from './costBars';

it('fits any number of owners into the chart without losing a dollar', () => {
  const summary = fc.record({
    owner: fc.string(),
    resources: fc.nat(100),
    monthly_usd: fc.nat(10_000),
    asked_usd: fc.option(fc.nat(10_000), { nil: undefined }),
    unpriced: fc.nat(5),
  });
  fc.assert(
    fc.property(fc.array(summary, { maxLength: 30, size: 'max' }), summaries => {
      const bars = costBars(summaries, 8);
      expect(bars).toHaveLength(Math.min(8, summaries.length));
      expect(total('all', bars)).toEqual(total('all', summaries));
    }),
    { seed: 1 },
  );
});
