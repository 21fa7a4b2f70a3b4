import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Form } from './support/Form';
import { expectLegible } from './support/legible';
import { PROGRAM } from './support/Sandbox';
import { expect, test } from './support/test';

test('a person signs in at the command line, and out again', async ({ page, portal, sandbox }) => {
  const env = { HOME: await mkdtemp(join(tmpdir(), 'rigger-login-')) };
  const rigger = (...args: string[]) => {
    const child = spawn(PROGRAM, args, { env });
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

test("a bucket is added on its Component's page, which lists it with its sibling", async ({
  backstage,
  page,
  portal,
  sandbox,
  name,
}) => {
  const [dev, prod] = [`${name}-dev`, `${name}-prod`];
  await backstage.untilEntity('component/default/orders');
  await backstage.untilEntity('template/default/aws-s3-bucket');
  await page.goto('/catalog/default/component/orders');
  await portal.button('Add a resource').click();
  await page.getByRole('menuitem', { name: /S3 bucket/i }).click();
  const form = new Form(page, 'aws-s3-bucket');
  await form.field('Name').fill(dev);
  await form.pick('Environment', 'dev', /^dev/);
  await form.pick('Region', 'eu-west-1');
  await form.choose('Versioning', 'true');
  const summary = await form.review({ 'Secret in Vault': `Orders/${name}` });
  await expect(summary).toContainText('eu-west-1 (dev) for team-a');
  await expect(summary).toContainText('Component: orders');
  await form.submit();
  await form.untilDone();

  await portal.button('Open in catalog').click();
  await expect(portal.card).toContainText(`secret/rigger/apps/team-a/orders/${name}`);
  await portal.card.getByText('How an application reads').click();
  await expect(portal.region('External Secrets')).toContainText('kind: ExternalSecret');

  const promotion = { action: 'promote', name: prod, from: dev, environment: 'prod' };
  const { run } = await sandbox.rigger().submit({ ...promotion, inputs: { versioning: false } });
  await sandbox.approve(run);
  const siblings = portal.region('Environments');
  await expectLegible(siblings, () =>
    expect(siblings.getByRole('row', { name: 'Versioning' })).toContainText(
      'truefalseIts own value',
    ),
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
