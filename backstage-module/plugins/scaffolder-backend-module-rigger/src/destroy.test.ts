import type { Request, Resource, Run } from '@rigger/backstage-plugin-common';
import { aResource, aRun, events, problem, type Handler } from '@rigger/testing';
import { startTask } from './__testUtils__/task';

const blueprint = 'aws-s3-bucket';
const destroy = { action: 'destroy', name: 'web-1', blueprint };
const forced = { ...destroy, inputs: { force_destroy: true, harden: false } };

/** Rigger with one bucket. An apply of it ends as `apply`. */
async function start(inputs: Resource['inputs'], apply = aRun(), more?: Record<string, Handler>) {
  const resource = aResource({ blueprint, inputs, applied: true });
  const task = await startTask({
    'GET /v1/resources/web-1': () => resource,
    'GET /v1/resources/res-1': () => resource,
    'GET /v1/blueprints': () => ({
      items: [{ name: blueprint, variables: [{ name: 'force_destroy', default: false }] }],
    }),
    'POST /v1/requests/validate': () => resource,
    'POST /v1/requests': ({ body }) => ({
      resource,
      run: (body as Request).action === 'apply' ? apply : aRun({ id: 'run-2' }),
    }),
    'GET /v1/runs/run-1': () => aRun({ status: 'queued' }),
    'GET /v1/runs/run-1/logs': events([apply.approval ? 'run' : 'end', apply]),
    ...more,
  });
  return { ...task, sent: () => task.rigger.callsTo('POST /v1/requests').map(call => call.body) };
}

it.each([true, false])('applies force_destroy: %s first, once', async force_destroy => {
  const { step, sent } = await start({ force_destroy: !force_destroy });
  const input = { ...destroy, inputs: { force_destroy, harden: false } };

  await step('request', input);

  expect(await step('request', input)).toMatchObject({ runId: 'run-2' });
  expect(sent()).toEqual([{ ...destroy, action: 'apply', inputs: { force_destroy } }, destroy]);
});

it('applies nothing before the destroy of a bucket that was never created', async () => {
  const failed = aResource({ blueprint, inputs: {}, status: 'failed' });
  const { step, sent } = await start({}, aRun(), { 'GET /v1/resources/web-1': () => failed });

  await step('request', forced);

  expect(sent()).toEqual([destroy]);
});

it('applies nothing for a value that is the default', async () => {
  const { step, sent } = await start({});

  await step('request', { ...destroy, inputs: { force_destroy: false } });

  expect(sent()).toEqual([destroy]);
});

it('applies nothing before a destroy that would be refused', async () => {
  const { step, sent } = await start({}, aRun(), {
    'POST /v1/requests/validate': problem(409, 'protected', 'It is protected.'),
  });

  await expect(step('request', forced)).rejects.toThrow('It is protected.');
  expect(sent()).toEqual([]);
});

it.each<Partial<Run>>([
  { status: 'failed' },
  {
    status: 'awaiting_approval',
    approval: { kind: 'review', reasons: [], plan_digest: 'd', expires_at: '' },
  },
])('destroys nothing when that apply is $status', async run => {
  const { step, sent } = await start({}, aRun(run));

  await expect(step('request', forced)).rejects.toThrow(/Nothing was destroyed.*runs\/run-1/s);
  expect(sent()).toMatchObject([{ action: 'apply' }]);
});

it.each([
  [{ owner: 'group:default/team-b' }, 'has the owner group:default/team-a, not'],
  [{ region: 'eu-west-1' }, 'has the region us-east-1, not eu-west-1'],
  [{ loaded: { id: 'res-0' } }, 'no longer the resource that the form showed'],
])('refuses a destroy with %j', async (given, reason) => {
  const { step, sent } = await start({});

  await expect(step('request', { ...forced, ...given, verify: true })).rejects.toThrow(reason);
  expect(sent()).toEqual([]);
});

it('takes the prefilled region at its word only if a last page showed it', async () => {
  const abroad = () => aResource({ blueprint, region: 'eu-west-1' });
  const routes = { 'GET /v1/resources/web-1': abroad };
  const input = { ...destroy, region: 'us-east-1', verify: true };

  const shown = await start({}, aRun(), routes);
  await expect(shown.step('request', { ...input, loaded: {} })).rejects.toThrow('eu-west-1');

  const passed = await start({}, aRun(), routes);
  await passed.step('request', input);
  expect(passed.sent()).toEqual([destroy]);
});

it.each([
  { owner: ' Team-A', region: 'US-East-1 ', verify: true },
  { owner: 'team-b', region: 'eu-west-1' },
])('destroys with %j', async given => {
  const { step, sent } = await start({});

  await step('request', { ...destroy, ...given });

  expect(sent()).toEqual([destroy]);
});
