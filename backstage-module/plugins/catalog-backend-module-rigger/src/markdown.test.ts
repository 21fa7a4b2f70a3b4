import fc from 'fast-check';
import { disarmMarkdown } from './markdown';

it.each([
  'R&D build_agent #2 (eu-west-1): 50% > 10.',
  '[prod] ~5 to ~10 users | a < b, 2 * 3, C:\\data, *.example.com',
  '#1 in line\n-5 degrees',
])('leaves %j as it is', text => {
  expect(disarmMarkdown(text)).toBe(text);
});

it.each([
  ['<img src=x> ![a](b) &lt; \\*', '<^img src=x> ![a]^(b) &^lt; \\^*'],
  ['*a* __b__ ~c~', '*^a* __^b__ ~^c~'],
  ['a\n# b\n1. c\n---', 'a\n^# b\n^1. c\n^---'],
])('interrupts %j as %j', (text, expected) => {
  expect(disarmMarkdown(text).replace(/[\u200b\ufeff]/g, '^')).toBe(expected);
});

it('adds nothing that can be seen, and loses nothing', () => {
  fc.assert(
    fc.property(fc.string(), text => {
      expect(disarmMarkdown(text).replace(/[\u200b\ufeff]/g, '')).toBe(text);
    }),
    { seed: 1 },
  );
});
