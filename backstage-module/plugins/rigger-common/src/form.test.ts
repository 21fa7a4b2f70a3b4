import fc from 'fast-check';
import { isForced, requestFrom } from './form';
import type { BlueprintInfo } from './types';

const base = { action: 'apply', name: 'web-1' };

it('leaves blanks out, and keeps false, 0 and null', () => {
  const inputs = {
    ami: '',
    key_name: undefined,
    tags: {},
    ingress: [],
    versioning: false,
    size: 0,
    subnet_id: null,
  };

  expect(
    requestFrom({
      ...base,
      description: ' \r\n',
      tags: [undefined, [], ''],
      repo: { owner: '' },
      inputs,
    }),
  ).toStrictEqual({
    ...base,
    inputs: { versioning: false, size: 0, subnet_id: null },
  });
});

it('joins the main tag and the further tags', () => {
  expect(requestFrom({ ...base, tags: ['infra', ['web', 'infra']] }).tags).toEqual([
    'infra',
    'web',
  ]);
});

it.each(['destroy', ' Destroy ', 'stop'])("ignores the form's defaults for %j", action => {
  const form = {
    action,
    name: 'web-1',
    region: 'us-east-1',
    owner: 'team-b',
    inputs: { instance_type: 't3.micro' },
  };

  expect(requestFrom(form)).toStrictEqual({ action, name: 'web-1' });
});

it.each(['destroy', 'release', 'stop'])(
  'names the kind of resource that %s is meant for',
  action => {
    const form = { action, name: 'web-1', blueprint: 'aws-s3-bucket' };

    expect(requestFrom({ ...form, region: 'us-east-1' })).toStrictEqual(form);
  },
);

it('passes any text on as it was typed', () => {
  const texts = fc.string({ unit: 'binary' }).filter(text => text.trim() !== '');
  const property = fc.property(texts, text => {
    const form = { ...base, description: text, inputs: { user_data: text } };
    expect(requestFrom(form)).toStrictEqual(form);
  });
  fc.assert(property, { seed: 1 });
});

describe('with loaded values', () => {
  const values = {
    owner: 'group:default/team-a',
    region: 'eu-west-1',
    description: 'Web',
    repo: { owner: 'infra', name: 'web' },
    inputs: { instance_type: 't3.micro', key_name: 'ops', tags: { a: '1', b: '2' } },
  };
  const loaded = { ...values, id: 'res-1', name: 'web-1', tags: ['infra', 'web'] };
  const untouched = { ...base, ...values, tags: ['infra', ['web']], loaded };

  it('sends only what changed', () => {
    const inputs = { ...values.inputs, instance_type: 't3.large', tags: { b: '2', a: '1' } };

    expect(requestFrom(untouched)).toStrictEqual(base);
    expect(requestFrom({ ...untouched, inputs, tags: ['ops', ['web']] })).toStrictEqual({
      ...base,
      inputs: { instance_type: 't3.large' },
      tags: ['ops', 'web'],
    });
  });

  it('removes what was cleared', () => {
    const inputs = { instance_type: 't3.micro', tags: {} };

    expect(requestFrom({ ...untouched, description: undefined, tags: [], inputs })).toStrictEqual({
      ...base,
      description: '',
      tags: [],
      inputs: { key_name: null, tags: null },
    });
  });

  it('leaves the inputs as the form shows them, and keeps those that it does not show', () => {
    const value = fc.oneof(fc.nat(2), fc.boolean(), fc.constantFrom('a', ['a'], { k: '' }));
    const inputs = fc.dictionary(fc.constantFrom('x', 'y', 'z'), value, { noNullPrototype: true });
    const property = fc.property(inputs, inputs, (before, after) => {
      const sent = requestFrom({ ...base, inputs: after, loaded: { inputs: before } }).inputs;
      const merged = Object.entries({ ...before, hidden: 1, ...sent });
      expect(Object.fromEntries(merged.filter(([, v]) => v !== null))).toEqual({
        ...after,
        hidden: 1,
      });
    });
    fc.assert(property, { seed: 1 });
  });
});

const [on, off] = [{ force_destroy: true }, { force_destroy: false }];

it.each([
  [{ ...on, harden: false }, undefined, {}, true, true],
  [on, undefined, on, true, true],
  [{}, undefined, on, undefined, true],
  [{}, undefined, {}, undefined, false],
  [off, undefined, {}, false, false],
  [{}, on, on, false, false],
  // Someone turned it on after the form had shown it as off.
  [off, off, on, false, false],
])(
  'a destroy with %j, loaded as %j and now %j, has the force %j',
  async (inputs, was, now, force, forced) => {
    const variables = [{ name: 'force_destroy', default: false }, { name: 'harden' }];
    const rigger = {
      getBlueprint: async () => ({ variables }) as BlueprintInfo,
    };
    const form = { action: 'destroy', name: 'logs', inputs, loaded: { inputs: was } };

    expect(requestFrom(form)).toEqual({ action: 'destroy', name: 'logs', force });
    expect(
      await isForced(rigger, form, { blueprint: 'b', blueprint_digest: 'd', inputs: now }),
    ).toBe(forced);
  },
);
