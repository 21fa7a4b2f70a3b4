import fc from 'fast-check';
import { splitAtMatches } from './search';

it('finds any text literally, in any case, and loses nothing of the line', () => {
  fc.assert(
    fc.property(fc.string(), fc.string({ minLength: 1 }), fc.string(), (left, search, right) => {
      const line = left + search.toUpperCase() + right;
      const pieces = splitAtMatches(line, search);
      expect(pieces.join('')).toBe(line);
      expect(pieces[1].toLowerCase()).toBe(search.toLowerCase());
    }),
    { seed: 1 },
  );
});

it('does not read the search as a pattern', () => {
  expect(splitAtMatches('aws_instance', '.*')).toEqual(['aws_instance']);
});
