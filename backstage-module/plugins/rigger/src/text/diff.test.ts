import fc from 'fast-check';
import { planTotals, sidesOf } from './diff';

it('hides a sensitive value even if one arrives', () => {
  const action = fc.constantFrom('create', 'update', 'replace', 'delete', 'import');
  fc.assert(
    fc.property(fc.jsonValue(), fc.jsonValue(), action, (before, after, kind) => {
      const sides = sidesOf({ path: 'password', before, after, sensitive: true }, kind);
      expect(new Set(Object.values(sides))).toEqual(new Set(['(sensitive)']));
    }),
    { seed: 1 },
  );
});

it('tells apart values that look alike', () => {
  expect(sidesOf({ path: 'a', before: '', after: false }, 'update')).toEqual({
    before: '""',
    after: 'false',
  });
  expect(sidesOf({ path: 'a', unknown: true }, 'update')).toEqual({
    before: 'null',
    after: '(known after apply)',
  });
});

it('names only the totals that are not zero', () => {
  expect(planTotals({ add: 1, change: 0, destroy: 1, digest: '' })).toBe('1 to add, 1 to destroy');
  expect(planTotals({ add: 0, change: 0, destroy: 0, digest: '' })).toBe('No changes');
});
