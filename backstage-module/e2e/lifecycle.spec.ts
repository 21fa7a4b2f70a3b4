import { Form } from './support/Form';
import { expectUsable } from './support/legible';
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

test(
  'a module is published, and its resource is edited, upgraded, promoted and approved',
  { tag: '@main' },
  async ({ page, portal, sandbox, name }) => {
    const { dialog } = portal;
    const [blueprint, dev, prod] = [`rules-${name}`, `${name}-dev`, `${name}-prod`];
    const stored = (resource: string) => sandbox.rigger().getResource(resource);
    const groupIn = async (account: Sandbox, resource: string) =>
      account.ec2('DescribeSecurityGroups', {
        'GroupId.1': String((await stored(resource)).outputs.id),
      });
    const networks = `net-${name}`;
    function publish(extra: string, own: string) {
      const vpc_id = { title: 'Network', pick: `${networks}.text` };
      const inputs = { vpc_id, rules: {}, outbound: {}, token: {}, [own]: {} };
      return sandbox.publish(blueprint, module(extra), inputs);
    }
    /** Asks for a resource whose output is the id of a new network. */
    async function network(suffix: string, environment: string, account: Sandbox) {
      const inputs = { text: await account.network('10.70.0.0/16') };
      return sandbox.request(`${name}-${suffix}`, { blueprint: networks, inputs, environment });
    }

    await sandbox.publishEcho(networks);
    await Promise.all([
      publish(first, 'note'),
      network('trial', 'dev', sandbox).then(run => sandbox.untilRun(run, 'succeeded')),
      network('live', 'prod', sandbox.prod).then(run => sandbox.approve(run)),
    ]);

    await test.step('create', async () => {
      const form = new Form(page, blueprint);
      await form.begin(dev);
      await form.pick('Environment', 'dev', /^dev/);
      await form.pick('Region', 'us-east-1');
      await page.getByLabel('Network from', { exact: true }).selectOption(`${name}-trial.text`);
      await form.press('Add to Rules');
      await form.field('Rules 1 Port').fill('22');
      await form.review({ Note: 'temporary', 'Secret in Vault': `dev/${name}` });
      await form.submit();
      await form.untilDone();
      expect(await groupIn(sandbox, dev)).toMatch(/<fromPort>22<.*10\.0\.0\.0\/8/s);
    });

    await publish(second, 'tier');
    await portal.button('Open in catalog').click();

    await test.step('edit, on the version that it has', async () => {
      await expectUsable(dialog, async () => {
        await portal.button('Edit inputs').click();
        await expect(dialog.getByLabel('Note', { exact: true })).toHaveValue('temporary');
      });
      await expect(dialog.getByText('Tier')).toHaveCount(0);
      await portal.button('Add to Rules').click();
      await dialog.getByLabel('Rules 2 Port', { exact: true }).fill('443');
      await portal.apply();
      await expect.poll(() => stored(dev)).toMatchObject({ status: 'ready', revision: 2 });
      expect((await stored(dev)).inputs.rules).toEqual([{ port: 22 }, { port: 443 }]);
    });

    await test.step('upgrade past a new required input', async () => {
      await expectUsable(dialog, async () => {
        await portal.more('Upgrade');
        await expect(dialog).toContainText('Note: temporary');
      });
      const tier = dialog.getByRole('textbox', { name: 'Tier' });
      await portal.button('Preview').click();
      await expect(tier).toHaveAttribute('aria-invalid', 'true');
      await tier.fill('1.10');
      await portal.apply();
      await expect.poll(() => stored(dev)).toMatchObject({ status: 'ready', revision: 3 });
      const tags = await sandbox.tagsOf(String((await stored(dev)).outputs.id));
      expect([tags.Tier, tags.Note]).toEqual(['1.10', undefined]);
    });

    await test.step("promote, with prod's network and path", async () => {
      const picker = dialog.getByLabel('Network from', { exact: true });
      await expectUsable(dialog, async () => {
        await portal.button('Promote to prod').click();
        await expect(picker).toContainText(`${name}-live`);
      });
      await expect(picker).not.toContainText(`${name}-trial`);
      await expect(dialog.getByLabel('Secret in Vault')).toHaveValue(`prod/${name}`);
      await picker.selectOption(`${name}-live.text`);
      await dialog.getByLabel('Token', { exact: true }).fill('first line\nsecond line');
      await dialog.getByLabel('Outbound', { exact: true }).selectOption('true');
      await portal.apply();
    });

    await test.step('an administrator approves it from the queue', async () => {
      await portal.signIn('admin', '/rigger/approvals');
      await page.getByRole('row', { name: prod }).getByRole('link').click();
      await expect(portal.region('Plan')).toContainText('aws_security_group.this');
      await portal.button('Approve').click();
      await expect(portal.runStatus).toHaveText('Succeeded');
      expect(await stored(prod)).toMatchObject({
        overrides: ['outbound', 'vpc_id'],
        sensitive_inputs: ['token'],
        delivered: { path: `rigger/apps/team-a/prod/${name}` },
      });
      const group = await groupIn(sandbox.prod, prod);
      expect(group).toContain((await stored(`${name}-live`)).outputs.text);
      expect(group).toContain('<fromPort>443<');
    });
  },
);
