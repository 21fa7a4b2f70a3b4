import { droppedInputs, problemsOf } from '@rigger/backstage-plugin-common';
import { carriedTo } from './versionNews';

const version = { name: 'topic', digest: 'd', title: '', description: '', variables: [] };

it('does not call the name dropped for a version that no longer lists it', () => {
  const to = { ...version, sets_name: true };
  const loaded = carriedTo(to, { inputs: { name: 'Orders', legacy: 1 } });
  expect(droppedInputs(to, loaded)).toEqual(['legacy']);
});

it('does not ask for a name that the resource keeps', () => {
  const name = { name: 'name', type: 'string', description: '', required: true, sensitive: false };
  const to = { ...version, variables: [name] };
  expect(problemsOf(to, carriedTo(to, { kept_name: 'Orders' }), {})).toEqual([]);
  expect(problemsOf(to, carriedTo(to, {}), {})).toHaveLength(1);
});
