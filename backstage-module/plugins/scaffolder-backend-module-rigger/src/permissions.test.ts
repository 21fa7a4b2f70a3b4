import { AuthorizeResult } from '@backstage/plugin-permission-common';
import { startTask } from './__testUtils__/task';

it.each([
  ['request', { action: 'stop', name: 'web-1' }, 'rigger.resource.change'],
  ['follow', { runId: 'run-1' }, 'rigger.resource.read'],
] as const)('%s asks nothing of Rigger if the policy denies it', async (action, input, name) => {
  const { rigger, step } = await startTask({}, AuthorizeResult.DENY);

  await expect(step(action, input)).rejects.toThrow(`denies you ${name}`);
  expect(rigger.calls).toEqual([]);
});
