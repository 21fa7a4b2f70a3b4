import { expectFits } from './support/fits';
import { expectLegible, expectUsable } from './support/legible';
import type { Sandbox } from './support/Sandbox';
import { expect, test } from './support/test';

/** A batch with more items than this folds their plans. */
const FEW = 10;

const FIRST = `
variable "brittle" { type = bool }
resource "terraform_data" "this" { input = "first" }`;

// A brittle resource fails when it is applied, and not when it is planned.
const SECOND = `
variable "brittle" { type = bool }
variable "retries" { type = number }
resource "terraform_data" "this" {
  input = "second, with \${var.retries} retries"
  lifecycle {
    postcondition {
      condition     = self.output != (var.brittle ? self.input : "")
      error_message = "It is brittle."
    }
  }
}
output "said" { value = terraform_data.this.output }`;

/** Each resource is created, planned and changed, on a machine that other tests share. */
const patienceFor = (count: number) => ({ timeout: 120_000 + count * 6_000 });

/** Makes a resource for each entry, numbered from 0, and then publishes a second version. */
async function makeFleet(
  sandbox: Sandbox,
  blueprint: string,
  fleet: { environment: string; brittle?: boolean }[],
) {
  const rigger = sandbox.rigger();
  const patience = patienceFor(fleet.length);
  await sandbox.publish(blueprint, FIRST);
  const resources = fleet.map(({ environment, brittle = false }, n) => ({
    name: `${blueprint}-${n}`,
    blueprint,
    owner: 'team-a',
    region: 'us-east-1',
    environment,
    inputs: { brittle },
  }));
  const { id } = await rigger.startBatch({ resources });
  const standing = async () => (await rigger.getBatch(id)).status;
  await expect.poll(standing, patience).not.toBe('planning');
  if ((await standing()) === 'awaiting_approval') await sandbox.rigger('admin').approveBatch(id);
  await expect.poll(standing, patience).toMatch(/succeeded|failed/);
  expect((await rigger.getBatch(id)).counts).toEqual({ succeeded: fleet.length });
  await sandbox.publish(blueprint, SECOND);
}

for (const { count, tag } of [
  { count: 2, tag: ['@main'] },
  { count: 200, tag: ['@alone'] },
]) {
  test(
    `a rollout over ${count} resources is started and followed from the Blueprints tab`,
    { tag },
    async ({ page, portal, sandbox, name: blueprint }) => {
      const inProd = Math.ceil(count / 4);
      const patience = patienceFor(count);
      test.setTimeout(3 * patience.timeout);
      const rigger = sandbox.rigger();
      const status = page.getByRole('status', { name: 'Batch status' });
      const stage = (name: string) => page.getByRole('group', { name });
      const row = page.getByRole('row', { name: blueprint }).filter({ hasText: 'current' });

      await makeFleet(
        sandbox,
        blueprint,
        Array.from({ length: count }, (_, n) => ({ environment: n < inProd ? 'prod' : 'dev' })),
      );

      await test.step('the dialog says how many and in which stages, and asks for the new input', async () => {
        await page.goto('/rigger/blueprints');
        await portal.button(`Roll out ${blueprint}`).click();
        await expect(portal.dialog).toContainText(`It moves ${count} resources`);
        await expect(portal.dialog).toContainText(`Stage 2: prod, ${inProd} resource`);
        await portal.dialog.getByLabel('Resources at a time').fill('4');
        await portal.dialog.getByRole('textbox', { name: 'Retries' }).fill('7');
        await portal.button('Make the plans').click();
      });

      await test.step('its requester reads a plan, and confirms', async () => {
        await expect(portal.button('Confirm')).toBeEnabled(patience);
        if (count > FEW) {
          await page.getByRole('searchbox', { name: 'Name' }).fill(`${blueprint}-${count - 1}`);
          await portal.button(`Plan of ${blueprint}-${count - 1}`).click();
        }
        await expect(portal.region('Resources')).toContainText(/retriesnull → 7/);
        await portal.button('Confirm').click();
      });

      await test.step('it is paused and resumed, and dev does not wait for the review of prod', async () => {
        await portal.button('Pause').click();
        await expect(status).toHaveText('Paused');
        await page.getByRole('link', { name: 'Blueprints' }).click();
        await expect(row).toContainText('Paused');
        await row.getByRole('link', { name: /^Roll out/ }).click();
        await portal.button('Resume').click();
        await expect(stage('Stage 1: dev')).toContainText(`${count - inProd} succeeded`, patience);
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
        await expect(status).toHaveText('Succeeded', patience);
      });

      await page.getByRole('link', { name: 'Blueprints' }).click();
      await expect(row).toContainText(`${count} resources`);
      await expect(portal.button(`Roll out ${blueprint}`)).toBeHidden();
      const { outputs } = await rigger.getResource(`${blueprint}-0`);
      expect(outputs.said).toBe('second, with 7 retries');
    },
  );
}

test('a rollout stops at each failure, until someone retries, skips or cancels', async ({
  page,
  portal,
  sandbox,
  name: blueprint,
}) => {
  const status = page.getByRole('status', { name: 'Batch status' });
  const body = page.locator('body');
  const item = (n: number) => page.getByRole('listitem', { name: `${blueprint}-${n}` });
  const fleet = [true, false, true, false].map(brittle => ({ environment: 'dev', brittle }));
  await makeFleet(sandbox, blueprint, fleet);

  await page.goto('/rigger/blueprints');
  await expectUsable(portal.dialog, async () => {
    await portal.button(`Roll out ${blueprint}`).click();
    await portal.dialog.getByRole('textbox', { name: 'Retries' }).fill('3');
  });
  await portal.dialog.getByLabel('Resources at a time').fill('1');
  await portal.button('Make the plans').click();
  await portal.button('Confirm').click();
  await expect(status).toHaveText('Stopped');
  await expectLegible(portal.region('Resources'), () =>
    expect(item(0)).toContainText('It is brittle.'),
  );
  await expect(item(1)).toContainText('Planned');

  await test.step('another team follows it, and cannot steer it', async () => {
    const address = page.url();
    await portal.signIn('team-b', address);
    await expect(portal.button('Cancel the rest')).toBeDisabled();
    await expect(body).toContainText('an owner of all its resources or an administrator');
    await portal.signIn('team-a', address);
  });

  await test.step('a retry gives it a second run', async () => {
    const log = item(0).getByRole('link', { name: 'Log of' });
    const first = await log.getAttribute('href');
    await portal.button(`Retry ${blueprint}-0 and resume`).click();
    await expect(log).not.toHaveAttribute('href', first!);
    await expect(status).toHaveText('Stopped');
  });

  await portal.button(`Skip ${blueprint}-0 and resume`).click();
  await expect(portal.button(`Skip ${blueprint}-2 and resume`)).toBeEnabled();
  await portal.button('Cancel the rest').click();
  await portal.dialog.getByRole('button', { name: 'Cancel the rest' }).click();
  await expect(status).toHaveText('Cancelled');
  for (const [n, ending] of ['Skipped', 'Succeeded', 'Failed', 'Skipped'].entries()) {
    await expect(item(n)).toContainText(ending);
  }
});
