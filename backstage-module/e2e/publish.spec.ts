import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Form } from './support/Form';
import { expect, test } from './support/test';

const module = `
variable "name" {}
variable "vpc_id" { type = string }
variable "port" { type = number }
variable "protocol" { default = "tcp" }
variable "unasked" { default = "" }
resource "aws_security_group" "this" {
  name   = var.name
  vpc_id = var.vpc_id
  ingress {
    from_port = var.port
    to_port   = var.port
    protocol  = var.protocol
    self      = true
  }
}`;

test('a published blueprint gets a form of pages, picks an output, and follows its versions', async ({
  page,
  portal,
  sandbox,
  name,
}, info) => {
  const blueprint = `group-${name}`;
  const rigger = (...args: string[]) =>
    execFileSync(resolve(__dirname, '../../bin/rigger'), ['blueprint', ...args], {
      env: { RIGGER_URL: sandbox.info.api_url, RIGGER_TOKEN: sandbox.info.tokens.admin },
    });
  function publish(port: string) {
    const dir = info.outputPath('blueprint');
    mkdirSync(join(dir, 'module'), { recursive: true });
    writeFileSync(join(dir, 'module/main.tf'), module);
    const inputs = {
      port: { title: port },
      vpc_id: { title: 'VPC', page: 'Network', pick: 'aws-vpc.vpc_id' },
    };
    writeFileSync(join(dir, 'blueprint.yaml'), JSON.stringify({ name: blueprint, inputs }));
    rigger('publish', dir);
  }
  publish('Port');
  const network = await sandbox.request(`${name}-net`, { blueprint: 'aws-vpc', inputs: {} });
  await sandbox.untilRun(network, 'succeeded');

  const form = new Form(page, blueprint);
  await form.begin(name);
  await expect(
    page.locator('form label').filter({ hasText: /^(Name|Description|Port)/ }),
  ).toHaveText([/Name/, /Port/, /Description/]);
  await form.pick('Region', 'us-east-1');
  await form.field('Port').fill('8443');
  await expect(page.getByText('Unasked')).toHaveCount(0);
  await form.press('Next');
  await form.press('Review');
  await expect(form.refused('VPC')).toContainText('Needs a value');
  await form.choose('VPC from', `${name}-net.vpc_id`);
  await expect(form.field('VPC')).toHaveCount(0);
  await expect(await form.review()).toContainText('Port: 8443');
  await form.submit();
  await form.untilDone();
  expect(await sandbox.rigger().getResource(name)).toMatchObject({
    inputs: { port: 8443, vpc_id: expect.stringMatching(/^vpc-/) },
    references: { vpc_id: `${name}-net.vpc_id` },
  });

  publish('Open port');
  await expect(async () => {
    await form.open();
    await expect(form.field('Open port')).toBeVisible({
      timeout: 3000,
    });
  }).toPass();
  await page.goto('/rigger/blueprints');
  await page
    .getByRole('row', { name: blueprint })
    .getByRole('link', { name: '1 resource' })
    .click();
  await page.getByRole('link', { name, exact: true }).click();
  await expect(portal.card).toContainText('Version v2 is current');
  await portal.button('More').click();
  await page.getByRole('menuitem', { name: 'Upgrade' }).click();
  await portal.button('Preview').click();
  await portal.button('Apply').click();
  await expect(portal.card).toContainText(`${blueprint} v2`);

  for (const version of ['v1', 'v2']) rigger('retire', blueprint, version);
  await expect(async () => {
    await page.goto('/create');
    await expect(page.getByText('S3 bucket').first()).toBeVisible({ timeout: 10_000 });
    await expect(page.getByText(blueprint)).toHaveCount(0, { timeout: 1000 });
  }).toPass();
});
