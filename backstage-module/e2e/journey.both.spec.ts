import { Form } from './support/Form';
import { expect, test } from './support/test';

const region = 'eu-west-1';

test('an instance is created, resized, changed by pull request and destroyed', async ({
  page,
  portal,
  sandbox,
  name,
}) => {
  const form = new Form(page);
  const stored = () => sandbox.rigger().getResource(name);
  const kept = {
    region,
    owner: 'group:default/team-a',
    description: 'The shop',
    tags: ['infra', 'shop'],
    repo: { name: `${name}-infra` },
  };

  await test.step('the template creates it', async () => {
    await form.begin(name);
    await form.pick('Region', 'eu-w', region);
    await form.pick('Instance type', 't3.sm', /^t3\.small/);
    const summary = await form.review({
      Description: kept.description,
      'Main tag in the catalog': 'infra',
      'Further tags in the catalog': 'shop',
      'Disk size in GiB': '30',
      'Repository name': kept.repo.name,
      Lifetime: '72h',
    });
    await expect(summary).toContainText(`${name} (t3.small) in ${region} for team-a`);
    await form.submit();
    await form.untilDone();
  });
  const created = await stored();
  const id = String(created.outputs.instance_id);

  await test.step('the entity shows its status and address', async () => {
    expect(created).toMatchObject({ ...kept, expires_at: expect.any(String) });
    await portal.button('Open in catalog').click();
    await expect(portal.state).toHaveText('Ready');
    await expect(portal.card).toContainText(String(created.outputs.private_ip));
    expect((await portal.entity(name))?.metadata).toMatchObject({
      labels: { 'rigger/status': 'ready' },
      annotations: { 'rigger/private-ip': created.outputs.private_ip },
    });
  });

  await test.step('the form resizes it and loses nothing', async () => {
    await form.load(name);
    await expect(form.field('Region')).toHaveValue(region);
    await expect(form.field('Region')).toBeDisabled();
    await form.pick('Instance type', 't3.med', /^t3\.medium/);
    await expect(await form.review()).toContainText('Instance type: t3.small → t3.medium');
    await form.submit();
    await form.untilDone();

    expect(await sandbox.instance(id, region)).toEqual({ state: 'running', type: 't3.medium' });
    const resized = await stored();
    expect(resized).toMatchObject({ ...kept, expires_at: created.expires_at });
    expect(resized.inputs).toEqual({ instance_type: 't3.medium', disk_size_gb: 30 });
  });

  await test.step('a merged pull request changes it', async () => {
    const repo = kept.repo.name;
    const values = async () => (await sandbox.file(repo, 'terraform.tfvars')).text;
    await expect.poll(values).toContain('t3.medium');
    const pull = await sandbox.openPull(repo, text => text.replace('t3.medium', 't3.large'));
    await expect.poll(() => sandbox.comments(repo, pull)).toContain('t3.large');
    await sandbox.mergePull(repo, pull);

    await expect.poll(stored).toMatchObject({ status: 'ready', instance_type: 't3.large' });
    expect(await sandbox.instance(id, region)).toEqual({ state: 'running', type: 't3.large' });
  });

  await test.step('the form destroys it although it has a snapshot', async () => {
    const snapshot = await sandbox.snapshot(id, region);
    await form.load(name, 'destroy');
    await expect(await form.review()).toContainText(`destroy the EC2 instance ${name} (t3.large)`);
    await form.submit();
    await form.untilDone();

    expect((await sandbox.instance(id, region)).state).toBe('terminated');
    expect(await sandbox.ec2('DescribeSnapshots', { 'SnapshotId.1': snapshot }, region)).toContain(
      snapshot,
    );
    await expect.poll(() => portal.entity(name)).toBeUndefined();
    await expect.poll(() => sandbox.repository(kept.repo.name)).toMatchObject({ archived: true });
  });
});
