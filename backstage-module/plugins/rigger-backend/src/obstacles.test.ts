import { mockServices } from '@backstage/backend-test-utils';
import { findObstacles } from './obstacles';

const forge = { kind: 'github', host: 'github.com' };
const rules = [{ allow: ['Component'] }, { allow: [{ kind: 'resource' }] }];
const sound = { catalog: { rules }, integrations: { github: [{ token: 'secret' }] } };

function messages(change: object, catalogVersion = '3.10.0') {
  const config = mockServices.rootConfig({ data: { ...sound, ...change } });
  return findObstacles(config, forge, catalogVersion).map(obstacle => obstacle.message);
}

it('finds nothing in a sound setup', () => {
  expect(messages({})).toEqual([]);
});

it.each([
  ['catalog.readonly', { catalog: { rules, readonly: true } }],
  ['catalog.rules', { catalog: {} }],
  ['catalog.rules', { catalog: { rules: [{ allow: ['Component', 'Location'] }] } }],
  ['no credentials for github.com', { integrations: { github: [{ host: 'github.com' }] } }],
  ['no credentials', { integrations: { github: [{ host: 'git.example', token: 'secret' }] } }],
])('names %s in %j', (cause, change) => {
  expect(messages(change)).toEqual([expect.stringContaining(cause)]);
});

it('names a catalog that is too old', () => {
  expect(messages({}, '3.4.9')).toEqual([expect.stringContaining('is 3.4.9')]);
});
