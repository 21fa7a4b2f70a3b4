import { aResource, aRun, type Handler } from '@rigger/testing';
import { startTask } from './__testUtils__/task';

const blueprint = 'aws-s3-bucket';
const destroy = { action: 'destroy', name: 'web-1', blueprint };
const forced = { ...destroy, inputs: { force_destroy: true, harden: false } };

/** Rigger with one bucket. */
async function start(more?: Record<string, Handler>) {
  const resource = aResource({ blueprint, applied: true });
  const task = await startTask({
    'GET /v1/resources/web-1': () => resource,
    'POST /v1/requests': () => ({ resource, run: aRun() }),
    ...more,
  });
  return { ...task, sent: () => task.rigger.callsTo('POST /v1/requests').map(call => call.body) };
}

it.each([true, false])(
  'sends force_destroy: %s with the destroy, and applies nothing',
  async force => {
    const { step, sent } = await start();

    await step('request', { ...destroy, inputs: { force_destroy: force, harden: false } });

    expect(sent()).toEqual([{ ...destroy, force }]);
  },
);

it.each([
  [{ owner: 'group:default/team-b' }, 'has the owner group:default/team-a, not'],
  [{ region: 'eu-west-1' }, 'has the region us-east-1, not eu-west-1'],
  [{ loaded: { id: 'res-0' } }, 'no longer the resource that the form showed'],
])('refuses a destroy with %j', async (given, reason) => {
  const { step, sent } = await start();

  await expect(step('request', { ...forced, ...given, verify: true })).rejects.toThrow(reason);
  expect(sent()).toEqual([]);
});

it('takes the prefilled region at its word only if a last page showed it', async () => {
  const abroad = () => aResource({ blueprint, region: 'eu-west-1' });
  const routes = { 'GET /v1/resources/web-1': abroad };
  const input = { ...destroy, region: 'us-east-1', verify: true };

  const shown = await start(routes);
  await expect(shown.step('request', { ...input, loaded: {} })).rejects.toThrow('eu-west-1');

  const passed = await start(routes);
  await passed.step('request', input);
  expect(passed.sent()).toEqual([destroy]);
});

it.each([
  { owner: ' Team-A', region: 'US-East-1 ', verify: true },
  { owner: 'team-b', region: 'eu-west-1' },
])('destroys with %j', async given => {
  const { step, sent } = await start();

  await step('request', { ...destroy, ...given });

  expect(sent()).toEqual([destroy]);
});
