import type { Resource } from '@rigger/backstage-plugin-common';
import { compareInputs, siblingName } from './differences';

const sibling = (fields: Partial<Resource>) => ({ inputs: {}, ...fields }) as Resource;

it('compares only what it may see, whatever the order of keys', () => {
  const siblings = [
    sibling({ inputs: { size: 1, tags: { a: '1', b: '2' }, extra: false } }),
    sibling({ inputs: { size: 2, tags: { b: '2', a: '1' } } }),
    sibling({ concealed: true }),
  ];
  expect(compareInputs(siblings)).toEqual({ differing: ['extra', 'size'], same: ['tags'] });
});

it.each([
  ['db-dev', 'dev', 'db-prod'],
  ['dev-db', 'dev', 'prod-db'],
  ['devices', 'dev', 'devices-prod'],
  ['db', undefined, 'db-prod'],
])('names the sibling of %s', (name, environment, expected) => {
  expect(siblingName(sibling({ name, environment }), 'prod')).toBe(expected);
});
