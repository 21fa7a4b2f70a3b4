import { aBlueprint, aVariable, shapes } from '@rigger/testing';
import fc from 'fast-check';
import { numberOf, parseJson, sameJson } from '../json';
import type { Shape } from '../types';
import { answerOf, changesOf, droppedInputs, exactTexts, problemsOf } from './draft';
import { entryOf, typedInto, UNSET, type Entry } from './entry';
import { opened } from './parts';
import { read } from './read';
import { describeChanges, titleOf } from './words';

const { string, number, bool, any, list, map, object, optional, tuple } = shapes;
const typed = (text: string): Entry => ({ is: 'text', text });

const texts = fc.oneof(
  fc.string({ unit: 'grapheme' }),
  fc.constantFrom('', ' ', 'null', 'true', '1.10', '"q"', '[', 'a\r\nb\n', '${{ x }}'),
);
const numbers = fc.stringMatching(/^-?(0|[1-9]\d{0,24})(\.\d{1,24})?$/).map(numberOf);
const keys = fc.constantFrom('a', 'b.c', '10', '2', ' ', 'constructor', '__proto__');
const recordsOf = (values: fc.Arbitrary<unknown>) =>
  fc.array(fc.tuple(keys, values), { maxLength: 3 }).map(pairs => Object.fromEntries(pairs));

function types(depth: number): fc.Arbitrary<Shape> {
  const leaves = fc.constantFrom(string, number, bool, any);
  if (depth === 0) return leaves;
  const inner = types(depth - 1);
  return fc.oneof(
    leaves,
    inner.map(list),
    inner.map(map),
    fc.array(inner, { maxLength: 2 }).map(items => tuple(...items)),
    fc.tuple(inner, inner).map(([a, b]) => object({ a, toString: optional(b, 'a default') })),
  );
}

function valuesOf(shape: Shape): fc.Arbitrary<unknown> {
  const part = (inner: Shape = any) => fc.option(valuesOf(inner));
  switch (shape.kind) {
    case 'string':
      return texts;
    case 'number':
      return numbers;
    case 'bool':
      return fc.boolean();
    case 'any':
      return fc.oneof(texts, numbers, fc.boolean(), recordsOf(fc.array(fc.option(numbers))));
    case 'map':
      return recordsOf(part(shape.element));
    case 'tuple':
      return fc.tuple(...(shape.items ?? []).map(part));
    case 'object': {
      const parts = (shape.attributes ?? []).map(({ name, shape: own }) => [name, part(own)]);
      return fc.record<Record<string, unknown>, string>(Object.fromEntries(parts), {
        requiredKeys: ['a'],
      });
    }
    default:
      return fc.array(part(shape.element), { maxLength: 3 });
  }
}

it('reads back from the fields exactly the value that was put in them', () => {
  const samples = types(3).chain(shape => fc.tuple(fc.constant(shape), valuesOf(shape)));
  fc.assert(
    fc.property(samples, ([shape, value]) => {
      const blueprint = aBlueprint([aVariable('x', shape)]);
      const loaded = { inputs: { x: value } };
      const draft = JSON.parse(JSON.stringify({ x: answerOf(blueprint.variables[0], loaded) }));

      expect(problemsOf(blueprint, {}, draft)).toEqual([]);
      expect(sameJson(changesOf(blueprint, {}, draft).inputs, loaded.inputs)).toBe(true);
      expect(changesOf(blueprint, loaded, draft)).toEqual({ inputs: {}, references: {} });
    }),
    { seed: 1, numRuns: 500 },
  );
});

it.each([
  [number, ' 12345678901234567890 ', '12345678901234567890'],
  [number, '0.1234567890123456789', '0.1234567890123456789'],
  [number, '+007.', '7'],
  [number, '-.50e400', '-0.50e400'],
  [number, '000', '0'],
  [string, ' 1.10 ', '" 1.10 "'],
  [any, '{"a": [12345678901234567890]}', '{"a":[12345678901234567890]}'],
  [any, 'plain words', '"plain words"'],
  [any, '"1.10"', '"1.10"'],
  [list(number), '[]', '[]'],
])('reads %j typed as %j', (shape, text, json) => {
  expect(JSON.stringify(read(shape, typed(text)).value)).toBe(json);
});

it.each([
  [number, '1,5'],
  [number, '0x10'],
  [number, '.'],
  [number, 'Infinity'],
  [any, '{a: 1}'],
  [any, 'null'],
  [list(string), 'a, b'],
])('holds back %j typed as %j', (shape, text) => {
  const blueprint = aBlueprint([aVariable('x', shape)]);
  const draft = { x: { entry: typed(text) } };

  expect(problemsOf(blueprint, {}, draft)).toHaveLength(1);
  expect(changesOf(blueprint, { inputs: { x: 1 } }, draft).inputs).toEqual({});
});

it('holds back a key that is there twice, and a blank row', () => {
  const pairs = ['é', 'e\u0301', ''].map(key => ({ key, entry: key ? typed('v') : UNSET }));

  expect(read(map(string), { is: 'pairs', pairs }).faults).toMatchObject([
    { path: [1], message: 'This key is there twice.' },
    { path: [2], missing: true },
    { path: [2], missing: true },
  ]);
});

it('keeps the line ends of a text that is edited', () => {
  expect(typedInto(typed('a\r\nb'), 'a\nb\nc')).toEqual(typed('a\r\nb\r\nc'));
  expect(typedInto(typed('a\nb'), 'a\nb\nc')).toEqual(typed('a\nb\nc'));
});

it('shows a value of another type as JSON, and loses none of it', () => {
  const value = parseJson('{"a":1,"dropped":12345678901234567890}');
  const shape = object({ a: number });

  expect(read(shape, entryOf(shape, value)).value).toEqual(value);
});

it("begins an edit of a default with what the type's own defaults would not give", () => {
  const shape = object({ a: optional(number, 1), b: optional(number, 2), c: optional(string) });

  expect(read(shape, opened(shape, { a: 1, b: 5, c: null })).value).toEqual({ b: 5 });
  expect(read(list(string), opened(list(string), ['${rigger.region}a'])).value).toEqual([]);
});

it('moves an input to a reference and back', () => {
  const blueprint = aBlueprint([aVariable('vpc_id', string, { required: true })]);
  const entry = typed('vpc-1');
  const own = { inputs: { vpc_id: 'vpc-1' } };
  const references = { vpc_id: 'net.vpc_id' };

  expect(changesOf(blueprint, own, { vpc_id: { entry, reference: 'net.vpc_id' } })).toEqual({
    inputs: {},
    references,
  });
  expect(changesOf(blueprint, { ...own, references }, { vpc_id: { entry } })).toEqual({
    ...own,
    references: { vpc_id: '' },
  });
});

it('never describes a secret, though this version does not mark it', () => {
  const blueprint = aBlueprint([aVariable('key', string)]);
  const loaded = { inputs: { gone: 1 }, sensitive_inputs: ['key'] };

  expect(describeChanges(blueprint, loaded, { key: { entry: typed('x') } })).toEqual([
    'Key: hidden',
  ]);
  expect(droppedInputs(blueprint, loaded)).toEqual(['gone']);
});

it('spells a title as a developer would', () => {
  const titles = ['subnet_ids', 'dns', 'ipv6_cidr', '_'].map(name => titleOf({ name }));

  expect(titles).toEqual(['Subnet IDs', 'DNS', 'IPv6 CIDR', '_']);
});

it('sends a required object whose attributes are all left at their defaults, once', () => {
  const settings = aVariable('settings', object({ a: optional(number, 1) }), { required: true });
  const blueprint = aBlueprint([settings]);

  expect(problemsOf(blueprint, {}, {})).toEqual([]);
  expect(exactTexts(blueprint, {}, {})).toEqual({
    open: '{"inputs":{"settings":{}},"references":{}}',
    secret: '{"inputs":{},"references":{}}',
  });
  expect(changesOf(blueprint, { inputs: { settings: { a: 2 } } }, {}).inputs).toEqual({});
});
