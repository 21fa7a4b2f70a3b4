import { expect, test } from './support/test';

test(
  'a cancelled task is retried, and the catalog follows the resource to its end',
  { tag: '@paced' },
  async ({ backstage, sandbox, name }) => {
    const description = 'a: # ${file("x")} ${{ y }} <b>';
    const task = await backstage.scaffold({
      name,
      description,
      mainTag: 'infra',
      tags: ['cost-center'],
      ami: '',
    });
    const runs = async () =>
      (await sandbox.rigger().listResourceRuns(name)).items.map(run => run.status);
    await expect
      .poll(() => backstage.log(task), { intervals: [100] })
      .toContain('Beginning step Plan');

    await backstage.json(`/scaffolder/v2/tasks/${task}/cancel`, {});
    expect((await backstage.outcome(task)).error).toContain(
      `The apply of ${name} was cancelled by user:default/guest.`,
    );
    expect(await runs()).toEqual(['cancelled']);
    await backstage.json(`/scaffolder/v2/tasks/${task}/retry`, {});

    expect(await backstage.outcome(task)).toMatchObject({
      status: 'completed',
      links: [{ entityRef: `resource:default/${name}` }, { title: 'Repository' }, { title: 'Run' }],
    });
    // A create that was cancelled before it applied has retired, and its retry is a new resource.
    expect((await runs()).filter(status => status !== 'cancelled')).toEqual(['succeeded']);
    expect(await backstage.log(task)).toContain('Creation complete');
    expect(await backstage.entity(name)).toMatchObject({
      metadata: {
        description: 'a: # ${file("x")} ${{ y }} <\u200bb>',
        tags: expect.arrayContaining(['infra', 'cost-center']),
        labels: { 'rigger/status': 'ready' },
        annotations: { 'rigger/instance-id': await sandbox.instanceIdOf(name) },
      },
      relations: [{ type: 'ownedBy', targetRef: 'group:default/team-a' }],
      status: { items: [{ type: 'rigger/status', message: 'ready' }] },
    });

    const retag = await backstage.scaffold({ name, mainTag: 'ops' });
    expect(await backstage.outcome(retag)).toMatchObject({ status: 'completed' });
    expect((await sandbox.rigger().getResource(name)).tags).toEqual(['ops', 'cost-center']);
    const further = await backstage.scaffold({ name, tags: ['web'] });
    expect(await backstage.outcome(further)).toMatchObject({ status: 'completed' });
    expect((await sandbox.rigger().getResource(name)).tags).toEqual(['ops', 'web']);

    for (const [values, template, reason] of [
      [{ region: 'eu-west-1' }, 'aws-ec2', 'has the region us-east-1'],
      [{ owner: 'group:default/team-b' }, 'aws-ec2', 'has the owner group:default/team-a'],
      [{ forceDestroy: true }, 'aws-s3-bucket', 'has the blueprint aws-ec2'],
    ] as const) {
      const mistaken = await backstage.scaffold({ name, action: 'destroy', ...values }, template);
      expect((await backstage.outcome(mistaken)).error).toContain(reason);
    }
    const destroy = await backstage.scaffold({ name, action: 'destroy' });

    expect(await backstage.outcome(destroy)).toMatchObject({
      status: 'completed',
      links: [{ title: 'Repository' }, { title: 'Run' }],
    });
    expect(await backstage.entity(name)).toBeUndefined();
    expect(await backstage.locations(name)).toEqual([]);
  },
);

test('a refused request fails the task with the reason', async ({ backstage, name }) => {
  const misspelt = await backstage.scaffold({ name, region: 'us-east1' });
  const foreign = await backstage.scaffold({ name, owner: 'group:default/team-b' });

  expect(await backstage.outcome(misspelt)).toMatchObject({
    status: 'failed',
    error: expect.stringContaining('us-east-1'),
  });
  expect(await backstage.outcome(foreign)).toMatchObject({
    status: 'failed',
    error: expect.stringContaining('team-b'),
  });
  expect(await backstage.log(misspelt)).toContain('changed nothing');
  expect(await backstage.log(misspelt)).not.toMatch(/^\s+at /m);
});

test('a run that needs approval ends the task with a link, and notifies the owner', async ({
  backstage,
  sandbox,
  name,
}) => {
  const task = await backstage.scaffold({ name, instanceType: 'm5.4xlarge' });

  const { status, links } = await backstage.outcome(task);

  const [run] = (await sandbox.rigger().listResourceRuns(name)).items;
  expect([status, run.status]).toEqual(['completed', 'awaiting_approval']);
  expect(await backstage.log(task)).not.toContain('Finished step Apply');
  expect(links?.[0]).toMatchObject({
    title: 'Run waiting for approval',
    url: `${sandbox.info.portal_url}/rigger/runs/${run.id}`,
  });
  await expect
    .poll(
      async () =>
        (await backstage.json(`/notifications/notifications?search=${name}`)).notifications,
    )
    .toMatchObject([{ payload: { topic: 'approval', link: `/rigger/runs/${run.id}` } }]);
  await sandbox.rigger().cancelRun(run.id);
});
