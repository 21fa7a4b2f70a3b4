import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Locator } from '@playwright/test';
import { Form } from './support/Form';
import { expectLegible } from './support/legible';
import type { Sandbox } from './support/Sandbox';
import { expect, test } from './support/test';

const module = (extra: string) => `
variable "name" {}
variable "vpc_id" { type = string }
variable "rules" {
  description = "What may come in."
  type = list(object({ port = number, cidrs = optional(list(string), ["10.0.0.0/8"]) }))
}
variable "outbound" {
  type    = bool
  default = false
}
variable "token" {
  type      = string
  default   = ""
  sensitive = true
}
${extra}
resource "aws_security_group" "this" {
  name   = var.name
  vpc_id = var.vpc_id
  tags   = local.tags
  dynamic "ingress" {
    for_each = var.rules
    content {
      from_port   = ingress.value.port
      to_port     = ingress.value.port
      protocol    = "tcp"
      cidr_blocks = ingress.value.cidrs
    }
  }
}
output "id" { value = aws_security_group.this.id }`;

const first = `
variable "note" { default = "none" }
locals { tags = { Note = var.note } }`;
const second = `
variable "tier" { type = string }
locals { tags = { Tier = var.tier } }`;

/** Opens a dialog in both themes on a desk and on a phone, where it is left open. */
async function expectFitting(dialog: Locator, open: () => Promise<void>) {
  const page = dialog.page();
  for (const width of [1280, 390]) {
    await page.setViewportSize({ width, height: 900 });
    await page.reload();
    await expectLegible(dialog, open);
    const beyond = await dialog
      .locator('input, textarea, select, button')
      .evaluateAll(controls =>
        controls
          .filter(control => control.getBoundingClientRect().right > window.innerWidth)
          .map(control => control.outerHTML),
      );
    expect(beyond).toEqual([]);
  }
}

/** Has an administrator approve the run that a resource waits with, and sees it through. */
async function review(sandbox: Sandbox, name: string) {
  const admin = sandbox.rigger('admin');
  const id = (await admin.getResource(name)).active_run_id!;
  await expect.poll(async () => (await admin.getRun(id)).approval?.kind).toBe('review');
  await sandbox.untilRun(await admin.approveRun(id), 'succeeded');
}

test('a module with nested inputs is created, edited, upgraded and promoted', async ({
  page,
  portal,
  sandbox,
  name,
}, info) => {
  const { dialog } = portal;
  const [blueprint, dev, prod] = [`rules-${name}`, `${name}-dev`, `${name}-prod`];
  const stored = (resource: string) => sandbox.rigger().getResource(resource);
  const groupIn = async (account: Sandbox, resource: string) =>
    account.ec2('DescribeSecurityGroups', {
      'GroupId.1': String((await stored(resource)).outputs.id),
    });
  function publish(extra: string, own: string) {
    const dir = info.outputPath('blueprint');
    mkdirSync(join(dir, 'module'), { recursive: true });
    writeFileSync(join(dir, 'module/main.tf'), module(extra));
    const vpc_id = { title: 'Network', pick: 'aws-vpc.vpc_id' };
    const inputs = { vpc_id, rules: {}, outbound: {}, token: {}, [own]: {} };
    writeFileSync(join(dir, 'blueprint.yaml'), JSON.stringify({ name: blueprint, inputs }));
    execFileSync(resolve(__dirname, '../../bin/rigger'), ['blueprint', 'publish', dir], {
      env: { RIGGER_URL: sandbox.info.api_url, RIGGER_TOKEN: sandbox.info.tokens.admin },
    });
  }
  async function apply() {
    await portal.button('Preview').click();
    await portal.button('Apply').click();
    await expect(dialog).toBeHidden();
  }

  publish(first, 'note');
  const network = (suffix: string, environment: string) =>
    sandbox.request(`${name}-${suffix}`, { blueprint: 'aws-vpc', inputs: {}, environment });
  const trial = await network('trial', 'dev');
  await network('live', 'prod');
  await review(sandbox, `${name}-live`);
  await sandbox.untilRun(trial, 'succeeded');

  await test.step('create', async () => {
    const form = new Form(page, blueprint);
    await form.begin(dev);
    await form.pick('Environment', 'dev', /^dev/);
    await form.pick('Region', 'us-east-1');
    await page.getByLabel('Network from', { exact: true }).selectOption(`${name}-trial.vpc_id`);
    await form.press('Add to Rules');
    await form.field('Rules 1 Port').fill('22');
    await form.review({ Note: 'temporary', 'Secret in Vault': `dev/${name}` });
    await form.submit();
    await form.untilDone();
    expect(await groupIn(sandbox, dev)).toMatch(/<fromPort>22<.*10\.0\.0\.0\/8/s);
  });

  publish(second, 'tier');
  await portal.openEntity(dev);

  await test.step('edit, on the version that it has', async () => {
    await expectFitting(dialog, async () => {
      await portal.button('Edit inputs').click();
      await expect(dialog.getByLabel('Note', { exact: true })).toHaveValue('temporary');
    });
    await expect(dialog.getByText('Tier')).toHaveCount(0);
    await portal.button('Add to Rules').click();
    await dialog.getByLabel('Rules 2 Port', { exact: true }).fill('443');
    await apply();
    await expect.poll(() => stored(dev)).toMatchObject({ status: 'ready', revision: 2 });
    expect((await stored(dev)).inputs.rules).toEqual([{ port: 22 }, { port: 443 }]);
  });

  await test.step('upgrade past a new required input', async () => {
    await expectFitting(dialog, async () => {
      await portal.more('Upgrade');
      await expect(dialog).toContainText('Note: temporary');
    });
    const tier = dialog.getByRole('textbox', { name: 'Tier' });
    await portal.button('Preview').click();
    await expect(tier).toHaveAttribute('aria-invalid', 'true');
    await tier.fill('1.10');
    await apply();
    await expect.poll(() => stored(dev)).toMatchObject({ status: 'ready', revision: 3 });
    const tags = await sandbox.tagsOf(String((await stored(dev)).outputs.id));
    expect([tags.Tier, tags.Note]).toEqual(['1.10', undefined]);
  });

  await test.step("promote, with prod's network and path", async () => {
    const picker = dialog.getByLabel('Network from', { exact: true });
    await expectFitting(dialog, async () => {
      await portal.button('Promote to prod').click();
      await expect(picker).toContainText(`${name}-live`);
    });
    await expect(picker).not.toContainText(`${name}-trial`);
    await expect(dialog.getByLabel('Secret in Vault')).toHaveValue(`prod/${name}`);
    await picker.selectOption(`${name}-live.vpc_id`);
    await dialog.getByLabel('Token', { exact: true }).fill('first line\nsecond line');
    await dialog.getByLabel('Outbound', { exact: true }).selectOption('true');
    await apply();
    await review(sandbox, prod);
    expect(await stored(prod)).toMatchObject({
      overrides: ['outbound', 'vpc_id'],
      sensitive_inputs: ['token'],
      delivered: { path: `rigger/apps/team-a/prod/${name}` },
    });
    const group = await groupIn(sandbox.prod, prod);
    expect(group).toContain((await stored(`${name}-live`)).outputs.vpc_id);
    expect(group).toContain('<fromPort>443<');
  });

  await test.step('promote again, keeping what is its own', async () => {
    await expectFitting(dialog, async () => {
      await portal.button(`Promote to ${prod}`).click();
      await expect(dialog).toContainText(`Its own value. In ${dev}: false (default).`);
    });
    await expect(dialog.getByLabel('Network from', { exact: true })).toHaveValue(
      `${name}-live.vpc_id`,
    );
  });
});

test('an object in prod is adopted from the Unmanaged tab', async ({
  page,
  portal,
  sandbox,
  name,
}) => {
  const id = await sandbox.prod.launch({ Name: name });
  await portal.signIn('admin', `/rigger/unmanaged?id=${id}`);
  await portal.button('Scan accounts').click();
  await expectFitting(portal.dialog, async () => {
    await page.getByRole('row', { name: id }).getByRole('button', { name: 'Adopt' }).click();
    await portal.choose('Owner', 'team-a');
    await expect(portal.dialog.getByRole('button', { name: /Environment/ })).toContainText('prod');
    await expect(portal.dialog.getByLabel('Instance type', { exact: true })).toBeDisabled();
  });
  await portal.dialog.getByRole('button', { name: 'Adopt' }).click();
  await page.waitForURL('**/rigger/runs/*');
  await portal.signIn('reviewer', page.url());
  await portal.button('Approve').click();
  await expect(portal.runStatus).toHaveText('Succeeded');
  expect(await sandbox.rigger().getResource(name)).toMatchObject({ environment: 'prod' });
  expect(await sandbox.prod.tagsOf(id)).toHaveProperty('rigger:id');
});
