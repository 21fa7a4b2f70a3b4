import fc from 'fast-check';
import { editedInputs, textOf, valueOf } from './inputs';

const variables = [
  { name: 'key_name', type: 'string' },
  { name: 'disk_gb', type: 'number' },
  { name: 'public', type: 'bool' },
];

it('sends only what was edited, and null for what was emptied', () => {
  const current = { key_name: 'ops', disk_gb: 8 };
  const typed = { key_name: '', disk_gb: '8', public: ' True ' };
  expect(editedInputs(variables, current, typed)).toEqual({ key_name: null, public: true });
});

it('reads back any list or map that it shows', () => {
  const collection = fc.oneof(fc.array(fc.string()), fc.dictionary(fc.string(), fc.integer()));
  fc.assert(
    fc.property(collection, value => {
      expect(valueOf({ name: 'a', type: 'any' }, textOf(value))).toEqual(value);
    }),
    { seed: 1 },
  );
});

it('names the input that cannot be read, with an example', () => {
  expect(() => valueOf({ name: 'ports', type: 'list(number)' }, '80, 443')).toThrow(
    'The value of ports cannot be read. Write it as JSON, such as ["a", "b"].',
  );
});
