import fc from 'fast-check';
import { escapeMarkdown } from './markdown';

it.each([
  ['R&D build_agent #2 (eu-west-1): 50% > 10.', 'R&D build_agent #2 (eu-west-1): 50% > 10.'],
  ['<img src=x> ![a](b) _c_ &lt;', '\\<img src=x> !\\[a](b) \\_c\\_ \\&lt;'],
  ['a\n# b', 'a\n\\# b'],
])('writes %j as %j', (text, expected) => {
  expect(escapeMarkdown(text)).toBe(expected);
});

it('loses nothing of the text', () => {
  fc.assert(
    fc.property(fc.string(), text => {
      expect(escapeMarkdown(text).replace(/\\(.)/g, '$1')).toBe(text);
    }),
    { seed: 1 },
  );
});
