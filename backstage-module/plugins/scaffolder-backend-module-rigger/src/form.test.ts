import fc from 'fast-check';
import { requestFrom } from './form';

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
