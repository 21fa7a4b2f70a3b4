import { Form } from './support/Form';
import { expect, test } from './support/test';

const module = `
variable "name" {}
variable "vpc_id" { type = string }
variable "port" { type = number }
variable "protocol" { default = "tcp" }
variable "unasked" { default = "" }
resource "terraform_data" "this" { input = [var.name, var.vpc_id, var.port, var.protocol] }`;

test('a published blueprint gets a form of pages, picks an output, and follows its versions', async ({
  backstage,
  page,
  portal,
  sandbox,
  name,
}) => {
  const blueprint = `group-${name}`;
  const networks = `net-${name}`;
  const publish = (title: string) =>
    sandbox.publish(blueprint, module, {
      port: { title },
      vpc_id: { title: 'VPC', page: 'Network', pick: `${networks}.text` },
    });
  await sandbox.publishEcho(networks);
  await publish('Port');
  await sandbox.create(`${name}-net`, { blueprint: networks, inputs: { text: 'vpc-1' } });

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
  await form.choose('VPC from', `${name}-net.text`);
  await expect(form.field('VPC')).toHaveCount(0);
  await expect(await form.review()).toContainText('Port: 8443');
  await form.submit();
  await form.untilDone();
  expect(await sandbox.rigger().getResource(name)).toMatchObject({
    inputs: { port: 8443, vpc_id: 'vpc-1' },
    references: { vpc_id: `${name}-net.text` },
  });

  await publish('Open port');
  await form.open();
  await expect(form.field('Open port')).toBeVisible();
  await page.goto('/rigger/blueprints');
  await page
    .getByRole('row', { name: blueprint })
    .getByRole('link', { name: '1 resource' })
    .click();
  await page.getByRole('link', { name, exact: true }).click();
  await expect(portal.card).toContainText('Version v2 is current');
  await portal.more('Upgrade');
  await portal.apply();
  await expect(portal.card).toContainText(`${blueprint} v2`);

  for (const version of ['v1', 'v2']) await sandbox.cli('blueprint', 'retire', blueprint, version);
  const template = () => backstage.call(`/catalog/entities/by-name/template/default/${blueprint}`);
  await expect.poll(async () => (await template()).status()).toBe(404);
});
