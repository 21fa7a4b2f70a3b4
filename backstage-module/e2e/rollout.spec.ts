import { expectFits } from './support/fits';
import { expectLegible, expectUsable } from './support/legible';
import { expect, test } from './support/test';

const COUNT = 200;
const IN_PROD = Math.ceil(COUNT / 4);
/** Each resource is created, planned and changed, on a machine that other tests share. */
const PATIENCE = { timeout: 120_000 + COUNT * 6_000 };

const FIRST = `resource "terraform_data" "this" { input = "first" }`;
const SECOND = `
variable "retries" { type = number }
resource "terraform_data" "this" { input = "second, with \${var.retries} retries" }
output "said" { value = terraform_data.this.output }`;

test(`a rollout over ${COUNT} resources is started and followed from the Blueprints tab`, async ({
  page,
  portal,
  sandbox,
  name: blueprint,
}) => {
  test.setTimeout(3 * PATIENCE.timeout);
  const rigger = sandbox.rigger();
  const status = page.getByRole('status', { name: 'Batch status' });
  const stage = (name: string) => page.getByRole('group', { name });
  const row = page.getByRole('row', { name: blueprint }).filter({ hasText: 'current' });

  await test.step('the resources are made, and a second version is published', async () => {
    await sandbox.publish(blueprint, FIRST);
    const resources = Array.from({ length: COUNT }, (_, n) => ({
      name: `${blueprint}-${n}`,
      blueprint,
      owner: 'team-a',
      region: 'us-east-1',
      environment: n < IN_PROD ? 'prod' : 'dev',
    }));
    const { id } = await rigger.startBatch({ resources });
    const standing = async () => (await rigger.getBatch(id)).status;
    await expect.poll(standing, PATIENCE).not.toBe('planning');
    await sandbox.rigger('admin').approveBatch(id);
    await expect.poll(standing, PATIENCE).toMatch(/succeeded|failed/);
    expect((await rigger.getBatch(id)).counts).toMatchObject({ succeeded: COUNT });
    await sandbox.publish(blueprint, SECOND);
  });

  await test.step('the dialog says how many and in which stages, and asks for the new input', async () => {
    await page.goto('/rigger/blueprints');
    await expectUsable(portal.dialog, async () => {
      await portal.button(`Roll out ${blueprint}`).click();
      await expect(portal.dialog).toContainText(`It moves ${COUNT} resources`);
    });
    await expect(portal.dialog).toContainText(`Stage 2: prod, ${IN_PROD} resources`);
    await portal.dialog.getByLabel('Resources at a time').fill('4');
    await portal.dialog.getByRole('textbox', { name: 'Retries' }).fill('7');
    await portal.button('Make the plans').click();
  });

  await test.step('its requester reads a plan, and confirms', async () => {
    await expect(portal.button('Confirm')).toBeEnabled(PATIENCE);
    await expectLegible(portal.region('Resources'), async () => {
      await page.getByRole('searchbox', { name: 'Name' }).fill(`${blueprint}-${COUNT - 1}`);
      await portal.button(`Plan of ${blueprint}-${COUNT - 1}`).click();
      await expect(portal.region('Resources')).toContainText('second, with 7 retries');
    });
    await portal.button('Confirm').click();
  });

  await test.step('it is paused and resumed, and dev does not wait for the review of prod', async () => {
    await portal.button('Pause').click();
    await expect(status).toHaveText('Paused');
    await page.getByRole('link', { name: 'Blueprints' }).click();
    await expect(row).toContainText('Paused');
    await expectLegible(portal.region('Blueprints'));
    await row.getByRole('link', { name: /^Roll out/ }).click();
    await portal.button('Resume').click();
    await expect(stage('Stage 1: dev')).toContainText(`${COUNT - IN_PROD} succeeded`, PATIENCE);
    await expect(status).toHaveText('Awaiting approval');
    await expect(stage('Stage 2: prod')).not.toContainText('succeeded');
    await expect(portal.button('Approve')).toBeDisabled();
  });

  await test.step('an approver finds it in the queue, and approves once on a phone', async () => {
    await page.setViewportSize({ width: 390, height: 844 });
    await portal.signIn('admin', '/rigger/approvals');
    const waiting = page.getByRole('link', { name: blueprint });
    await expect(waiting).toHaveCount(1);
    await waiting.click();
    await expect(portal.button('Approve')).toBeEnabled();
    await expectFits(page.locator('body'));
    await portal.button('Approve').click();
    await expect(status).toHaveText('Succeeded', PATIENCE);
  });

  await page.getByRole('link', { name: 'Blueprints' }).click();
  await expect(row).toContainText(`${COUNT} resources`);
  await expect(portal.button(`Roll out ${blueprint}`)).toBeHidden();
  const { outputs } = await rigger.getResource(`${blueprint}-0`);
  expect(outputs.said).toBe('second, with 7 retries');
});
