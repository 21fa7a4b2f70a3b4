import { expectFits } from './support/fits';
import { Form } from './support/Form';
import { expectLegible, expectUsable } from './support/legible';
import { expect, test } from './support/test';

const MEMBERS = ['network', 'db', 'queue', 'bucket', 'role'];
const region = 'eu-west-1';
const WHOLE_RUN = { timeout: 300_000 };

test('aws-service is made in dev, promoted with one approval, and destroyed with one confirmation', async ({
  page,
  portal,
  backstage,
  sandbox,
  name,
}) => {
  test.setTimeout(1_200_000);
  const [dev, prod] = [`${name}-dev`, `${name}-prod`];
  const rigger = sandbox.rigger();

  await test.step('the form names the members and the whole cost, and makes them', async () => {
    const form = new Form(page, 'aws-service');
    await form.begin(dev);
    await form.pick('Environment', 'dev', /^dev/);
    await form.pick('Region', region);
    await form.field('Storage of the database in GiB').fill('30');
    await form.press('Next');
    const summary = await form.review();
    for (const key of MEMBERS) await expect(summary).toContainText(key);
    await expect(summary).toContainText(/\$\d+\.\d\d a month/);
    await form.submit();
    await expect(portal.button('Open in catalog')).toBeVisible(WHOLE_RUN);
    await form.untilDone();
  });

  await test.step('the card draws them, and each leads to a page of its own', async () => {
    await portal.button('Open in catalog').click();
    await expectLegible(portal.card, async () => {
      for (const key of MEMBERS) await expect(portal.member(key)).toContainText('Ready');
    });
    const parts = async () =>
      (await backstage.entity(dev))?.relations
        ?.filter(({ type }) => type === 'hasPart')
        .map(({ targetRef }) => targetRef)
        .sort();
    await expect.poll(parts).toEqual(MEMBERS.map(key => `resource:default/${dev}-${key}`).sort());
    await expect(portal.member('db')).toContainText(/\$\d+\.\d\d\/month.*After network/);
    await portal.member('db').getByRole('link').press('Enter');
    await expectLegible(portal.card, () =>
      expect(portal.card).toContainText(`the member db of the stack ${dev}`),
    );
    await expect(portal.button('Check for drift')).toBeEnabled();
    await expect(portal.button('Destroy')).toBeHidden();
    await portal.card.getByRole('link', { name: dev, exact: true }).click();
  });

  await test.step('the promotion shows the members, their cost and their plans', async () => {
    await expectUsable(portal.dialog, async () => {
      await portal.button('Promote to prod').click();
      await expect(portal.dialog).toContainText(/Whole cost: (about )?\$\d/);
    });
    await expect(portal.dialog).toContainText(`Empty for prod/${prod}.`);
    await portal.button('Preview').click();
    await expect(portal.dialog).toContainText('aws_vpc');
    await portal.button('Apply').click();
    await expect(portal.dialog).toBeHidden();
  });

  await test.step('another person sees all the plans on one page, and approves once', async () => {
    await portal.signIn('admin', '/rigger/approvals');
    const waiting = page.getByRole('link', { name: prod });
    await expect(waiting).toHaveCount(1);
    await waiting.click();
    const plans = portal.region('Plan');
    await expectLegible(plans, async () => {
      for (const type of ['aws_vpc', 'aws_sqs_queue', 'aws_s3_bucket']) {
        await expect(plans).toContainText(type);
      }
    });
    await expect(plans.getByRole('listitem', { name: `${prod}-db` })).toContainText(
      /Not planned yet.*Estimate: .*\$\d.*storage_gb30/,
    );
    await page.setViewportSize({ width: 390, height: 844 });
    await expectFits(portal.region('Plan').getByRole('list', { name: 'Members' }));
    await page.setViewportSize({ width: 1360, height: 900 });
    await portal.button('Approve').click();
    await expect(portal.member('queue')).toContainText('Succeeded');
    await expect(portal.runStatus).toHaveText('Succeeded', WHOLE_RUN);
    await page.getByRole('link', { name: `Log of ${prod}-db` }).click();
    await expect(page.getByRole('log')).toContainText('Creation complete');
  });

  await test.step("one confirmation destroys it, and only the database's snapshot stays", async () => {
    const { id, outputs } = await rigger.getResource(dev);
    await portal.signIn('team-a', '/rigger');
    await portal.openEntity(dev);
    await expectUsable(portal.dialog, async () => {
      await portal.button('Destroy').click();
      for (const key of MEMBERS) await expect(portal.dialog).toContainText(`${dev}-${key}`);
    });
    await expect(portal.dialog).toContainText(`The last snapshot of ${dev}-db`);
    await portal.dialog.getByLabel(`Type ${dev} to confirm`).fill(dev);
    await portal.dialog.getByRole('button', { name: 'Destroy' }).click();
    await portal.card.getByRole('link', { name: 'View run' }).click();
    await expect(portal.runStatus).toHaveText('Succeeded', WHOLE_RUN);

    expect(await rigger.getResource(id)).toMatchObject({ status: 'destroyed' });
    expect((await rigger.listResources({ q: dev })).items).toEqual([]);
    expect(await sandbox.ec2('DescribeVpcs', {}, region)).not.toContain(outputs.vpc_id);
    expect(await sandbox.rds('DescribeDBInstances', region)).not.toContain(dev);
    expect(await sandbox.rds('DescribeDBSnapshots', region)).toContain(`${dev}-db`);
    await expectLegible(page.getByRole('group', { name: 'Snapshots' }), () =>
      expect(page.getByRole('group', { name: 'Snapshots' })).toContainText('Kept until deleted'),
    );
  });
});

// It fails when it is applied, and not when it is planned.
const PICKY = `
variable "text" { type = string }
resource "terraform_data" "this" {
  input = var.text
  lifecycle {
    postcondition {
      condition     = self.output != "bad"
      error_message = "The text is bad."
    }
  }
}
output "text" { value = terraform_data.this.output }`;

test(
  'a half-done stack says what exists, and is retried and destroyed',
  { tag: '@main' },
  async ({ page, portal, sandbox, name }) => {
    const blueprint = `${name}-part`;
    await sandbox.publish(blueprint, PICKY);
    await sandbox.publishStack(name, {
      members: {
        first: { blueprint, inputs: { text: 'good' } },
        second: { blueprint, inputs: { text: 'bad' }, after: ['first'] },
        third: { blueprint, references: { text: 'second.text' } },
      },
    });
    await sandbox.untilRun(await sandbox.request(name, { blueprint: name, inputs: {} }), 'failed');

    await page.goto(`/rigger?q=${name}`);
    await expectLegible(page.getByRole('grid', { name: 'Resources' }), () =>
      expect(page.getByRole('row', { name: `${name}-first` })).toContainText(`Member of ${name}`),
    );
    await page.getByRole('link', { name, exact: true }).click();
    const halfDone = /second failed.*The text is bad.*In place: first\..*Not there: third\./;
    await expectLegible(page.locator('body'), () =>
      expect(page.locator('body')).toContainText(halfDone),
    );

    await portal.button('Retry').click();
    const runs = async () => (await sandbox.rigger().listResourceRuns(name)).items;
    await expect.poll(runs).toMatchObject([{ status: 'failed' }, { status: 'failed' }]);
    // The card may have yet to learn of the retry, which would close its dialog.
    await page.reload();
    await expect(page.locator('body')).toContainText(halfDone);

    await portal.button('Destroy what exists').click();
    const going = portal.dialog.getByRole('group', { name: 'What goes' });
    await expect(going.getByRole('listitem')).toHaveText([/-second/, /-first/]);
    await portal.dialog.getByLabel(`Type ${name} to confirm`).fill(name);
    await portal.dialog.getByRole('button', { name: 'Destroy' }).click();
    await expect
      .poll(async () => (await sandbox.rigger().listResources({ q: name })).items)
      .toEqual([]);
  },
);
