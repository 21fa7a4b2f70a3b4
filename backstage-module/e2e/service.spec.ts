import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Backstage } from './support/Backstage';
import { Form } from './support/Form';
import { expectLegible } from './support/legible';
import { expect, test } from './support/test';

test('a person signs in at the command line, and out again', async ({ page, portal, sandbox }) => {
  const env = { HOME: await mkdtemp(join(tmpdir(), 'rigger-login-')) };
  const rigger = (...args: string[]) => {
    const child = spawn(resolve(__dirname, '../../bin/rigger'), args, { env });
    const said = { text: '', code: once(child, 'close').then(([code]) => code) };
    for (const stream of [child.stdout, child.stderr]) stream.on('data', d => (said.text += d));
    return said;
  };
  const login = rigger('login', sandbox.info.api_url);
  await expect.poll(() => login.text).toMatch(/[A-Z]{4}-[A-Z]{4}/);
  const [link, code] = [/http\S+/, /[A-Z]{4}-[A-Z]{4}/].map(part => part.exec(login.text)![0]);

  const card = portal.region('Sign in at the command line');
  await page.goto(link);
  await expectLegible(card, () => expect(card).toContainText('as guest'));
  await expect(card).not.toContainText(code);
  await card.getByLabel('Code').fill('AAAA-AAAA');
  await portal.button('Sign in').click();
  await expect(card).toContainText('That is not the code');
  await card.getByLabel('Code').fill(` ${code.toLowerCase().replace('-', ' ')} `);
  await portal.button('Sign in').click();
  await expect(card).toContainText('The command line is signed in.');
  expect(await login.code).toBe(0);

  const me = rigger('whoami');
  await me.code;
  expect(me.text).toMatch(/user:default\/guest[^]*team-a/);
  await page.reload();
  await card.getByLabel('Code').fill(code);
  await portal.button('Sign in').click();
  await expect(card).toContainText('This link has been used.');
  expect(await rigger('logout').code).toBe(0);
  expect(await rigger('whoami').code).not.toBe(0);
});

test("a queue is added on its Component's page, and promoted with a review", async ({
  page,
  portal,
  sandbox,
  name,
}) => {
  const [dev, prod] = [`${name}-dev`, `${name}-prod`];
  const backstage = new Backstage(page.request);
  await backstage.untilEntity('component/default/orders');
  await backstage.untilEntity('template/default/aws-sqs-queue');
  await page.goto('/catalog/default/component/orders');
  await portal.button('Add a resource').click();
  await page.getByRole('menuitem', { name: /queue/i }).click();
  const form = new Form(page, 'aws-sqs-queue');
  await form.field('Name').fill(dev);
  await form.pick('Environment', 'dev', /^dev/);
  await form.pick('Region', 'eu-west-1');
  const summary = await form.review({ 'Secret in Vault': `Orders/${name}` });
  await expect(summary).toContainText('eu-west-1 (dev) for team-a');
  await expect(summary).toContainText('Component: orders');
  await form.submit();
  await form.untilDone();

  await portal.openEntity(dev);
  await expect(portal.card).toContainText(`secret/rigger/apps/team-a/orders/${name}`);
  await portal.card.getByText('How an application reads').click();
  await expect(portal.region('External Secrets')).toContainText('kind: ExternalSecret');
  await expectLegible(portal.dialog, async () => {
    await portal.button('Promote to prod').click();
    await expect(portal.dialog.getByLabel('Name', { exact: true })).toHaveValue(prod);
  });
  const own = portal.dialog.getByRole('textbox', { name: /visibility/i });
  await own.fill('soon');
  await expect(own).toHaveAttribute('aria-invalid', 'true');
  await own.fill('90');
  await portal.button('Preview').click();
  await expect(portal.dialog).toContainText('Every change in prod is reviewed.');
  await portal.button('Apply').click();

  const admin = sandbox.rigger('admin');
  const id = (await admin.getResource(prod)).active_run_id!;
  await expect.poll(async () => (await admin.getRun(id)).approval?.kind).toBe('review');
  await sandbox.untilRun(await admin.approveRun(id), 'succeeded');
  const siblings = portal.region('Environments');
  await expectLegible(siblings, () =>
    expect(siblings.getByRole('row', { name: /visibility/i })).toContainText('90Its own value'),
  );

  const resources = portal.region('Cloud resources');
  await page.goto('/catalog/default/component/orders');
  await expectLegible(resources, () =>
    expect(resources.getByRole('row', { name: prod })).toContainText('Ready'),
  );
  await expect(resources).toContainText(new RegExp(`dev.*${dev}.*prod.*${prod}`));
  await page.goto('/rigger?environment=prod');
  await expect(page.getByRole('link', { name: prod })).toBeVisible();
  await expect(page.getByRole('link', { name: dev })).toBeHidden();
});

test('the card and the form warn of a resource that a tool manages', async ({
  page,
  portal,
  sandbox,
  name,
}) => {
  const declared = await page.request.put(`${sandbox.info.api_url}/v1/resources/${name}`, {
    headers: { Authorization: `Bearer ${sandbox.info.tokens['team-a']}` },
    data: {
      blueprint: 'aws-s3-bucket',
      region: 'eu-west-1',
      owner: 'team-a',
      managed_by: 'pulumi',
    },
  });
  await sandbox.untilRun((await declared.json()).run, 'succeeded');
  const form = new Form(page, 'aws-s3-bucket');
  await form.load(name);
  await expect(await form.review({ Description: 'By hand' })).toContainText('managed by pulumi');

  await portal.openEntity(name);
  await expectLegible(portal.card, () => expect(portal.card).toContainText('Managed by pulumi'));
  await portal.button('Manage here instead').click();
  await expect(portal.card).not.toContainText('Managed by');
});

test("another owner's resource is listed apart until its transfer is accepted", async ({
  page,
  portal,
  sandbox,
  name,
}) => {
  const bucket = { blueprint: 'aws-s3-bucket', inputs: {}, component: 'orders' };
  await sandbox.untilRun(await sandbox.request(name, bucket, 'team-b'), 'succeeded');
  const resources = portal.region('Cloud resources');
  const apart = resources.getByRole('group', { name: 'Attached by other owners' });
  await page.goto('/catalog/default/component/orders');
  await expectLegible(resources, () => expect(apart).toContainText(name));

  const { run } = await sandbox.rigger('team-b').submit({ action: 'apply', name, owner: 'team-a' });
  await page.goto(`/rigger/runs/${run.id}`);
  await expect(page.getByText(`team-b would hand ${name} to team-a`).first()).toBeVisible();
  await sandbox.untilRun(await sandbox.rigger('team-a').approveRun(run.id), 'succeeded');
  await page.goto('/catalog/default/component/orders');
  await expect(resources).toContainText(name);
  await expect(apart.getByText(name)).toBeHidden();

  const form = new Form(page, 'aws-s3-bucket');
  await form.load(name);
  await form.field('Component').fill('ordres');
  await form.field('Name').click();
  await expect(page.getByText('The catalog has no Component ordres')).toBeVisible();
});
