import { expectFits } from './support/fits';
import { expectUsable } from './support/legible';
import { expect, test } from './support/test';

const first = `
variable "size" { type = string }
variable "note" { default = "none" }
resource "terraform_data" "old" { input = var.size }
output "label" { value = "\${var.size} with \${var.note}" }`;

const second = `
variable "tier" { type = string }
resource "terraform_data" "this" { input = var.tier }
moved {
  from = terraform_data.old
  to   = terraform_data.this
}
output "label" { value = "\${var.tier} alone" }`;

test('two versions are compared, and an upgrade is taken back', async ({
  page,
  portal,
  sandbox,
  name,
}) => {
  const { card, dialog } = portal;
  const blueprint = `labels-${name}`;
  await sandbox.publish(blueprint, first);
  await sandbox.create(name, { blueprint, inputs: { size: 'small', note: 'lemon' } });
  await sandbox.publish(blueprint, second, { tier: { renamed_from: 'size' } });

  await test.step('compare', async () => {
    await page.goto('/rigger/blueprints');
    await expectUsable(dialog, async () => {
      await portal.button(`Changes in ${blueprint} v2`).click();
      await expect(dialog).toContainText(
        'The input tier was size, whose value carries over.1 resource',
      );
    });
    await expect(dialog).toContainText('The input note is gone');
    await expect(dialog).toContainText('terraform_data.this was terraform_data.old');
    await portal.button('Done').click();
    await expectFits(page.getByRole('row', { name: blueprint }).last());
  });

  await test.step('upgrade', async () => {
    await portal.openEntity(name);
    await portal.more('Upgrade');
    await expect(dialog.getByRole('textbox', { name: 'Tier' })).toHaveValue('small');
    await portal.apply();
    await expect(card).toContainText('small alone');
    await expect(portal.state).toHaveText('Ready');
  });

  await test.step('take it back', async () => {
    await portal.more('Take back the upgrade');
    await expect(dialog).toContainText(`It goes back to version v1 of ${blueprint}.`);
    await portal.apply();
    await expect(card).toContainText('small with lemon');
    await expect(card).toContainText(`${blueprint} v1`);
    const { inputs } = await sandbox.rigger().getResource(name);
    expect(inputs).toEqual({ size: 'small', note: 'lemon' });
  });
});

test('a database has its password rotated, and is restored after its destroy', async ({
  page,
  portal,
  sandbox,
  name,
}) => {
  const { card, dialog } = portal;
  const rigger = sandbox.rigger();
  await sandbox.create(name, { blueprint: 'aws-rds-postgres', inputs: { storage_gb: 30 } });
  const original = await rigger.getResource(name);

  await test.step('rotate', async () => {
    await portal.openEntity(name);
    await expect(card).toContainText(/hashicorp\/random \d/);
    await portal.button('Rotate the password').click();
    await expect(dialog).toContainText('This plan replaces random_password.this.');
    await expect(dialog).toContainText(`Plan for ${name}: Rotate the password`);
    await expect(dialog.getByRole('table', { name: 'aws_db_instance.this' })).toContainText(
      'password',
    );
    await expect(dialog).not.toContainText('Its data is lost');
    await portal.button('Apply').click();
    await expect(dialog).toBeHidden();
    const [run] = (await rigger.listResourceRuns(name)).items;
    expect(run.options.operation).toBe('rotate');
    await sandbox.untilRun(run, 'succeeded');
  });

  const { run: destroy } = await rigger.submit({ action: 'destroy', name });
  await sandbox.untilRun(destroy, 'succeeded');
  const [snapshot] = (await rigger.listSnapshots(original.id)).items;
  const restore = page.getByRole('group', { name: snapshot.name }).getByRole('button');

  await test.step("another team would need the owner's consent", async () => {
    await portal.signIn('team-b', `/rigger/runs/${destroy.id}`);
    await restore.click();
    await expect(dialog.getByRole('button', { name: 'Owner' })).toContainText('team-b');
    await dialog.getByRole('textbox', { name: 'Name', exact: true }).fill(`${name}-copy`);
    await portal.button('Preview').click();
    await expect(dialog).toContainText('which team-a has not shared with team-b');
    await portal.button('Discard').click();
    await expect(dialog).toBeHidden();
  });

  await test.step('its owner restores it', async () => {
    await portal.signIn('team-a', `/rigger/runs/${destroy.id}`);
    await expectUsable(dialog, async () => {
      await restore.click();
      await expect(dialog.getByLabel('Storage in GiB', { exact: true })).toHaveValue('30');
    });
    await portal.apply();
    await expect(portal.region(`${name}: Destroy`)).toBeHidden();
    await expect(portal.runStatus).toHaveText('Succeeded');
    const restored = await rigger.getResource(name);
    expect(restored.id).not.toBe(original.id);
    expect(restored).toMatchObject({
      status: 'ready',
      inputs: { storage_gb: 30, restore_from: snapshot.name },
    });
  });
});
