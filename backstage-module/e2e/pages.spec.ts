import { expectFits } from './support/fits';
import { expect, test } from './support/test';

const PHONE = { width: 390, height: 844 };

test('on a phone every page fits, and a task is true to its run with no stream held', async ({
  page,
  portal,
  backstage,
  sandbox,
  name,
}) => {
  const task = await backstage.scaffold({
    name,
    instanceType: 'm5.4xlarge',
    catalog_component: 'component:default/orders',
  });
  await backstage.outcome(task);
  const [run] = (await sandbox.rigger().listResourceRuns(name)).items;
  const body = page.locator('body');

  await test.step('each page fits', async () => {
    await page.setViewportSize(PHONE);
    await portal.signIn('admin', '/rigger');
    for (const [tab, shown] of [
      ['Resources', name],
      ['Approvals', `${name}: Create`],
      ['Batches', /No batches yet|Progress/],
      ['Blueprints', 'aws-ec2'],
      ['Compliance', /No breaches|Denied by|Held for review by/],
      ['Unmanaged', 'Scan accounts'],
      ['Strays', 'Tagged by Rigger'],
      ['Workers', /\d of \d/],
      ['Audit', 'request.apply'],
    ] as const) {
      await page.getByRole('link', { name: new RegExp(`^${tab}`) }).click();
      await expect(body).toContainText(shown);
      await expectFits(body);
    }
    await page.goto(`/rigger/runs/${run.id}`);
    await expect(portal.button('Approve')).toBeEnabled();
    await expect(portal.region('Plan')).toBeVisible();
    await expectFits(body);
    await portal.openEntity(name);
    await expect(portal.card).toContainText('A run waits');
    await expectFits(portal.card);
    await page.goto('/catalog/default/component/orders');
    await expect(portal.region('Cloud resources')).toContainText(name);
    await expectFits(portal.region('Cloud resources'));
  });

  await test.step("the task's page follows a rejection", async () => {
    const streams = new Set();
    page.on('request', call => call.url().includes('/eventstream') && streams.add(call));
    page.on('requestfinished', call => streams.delete(call));
    page.on('requestfailed', call => streams.delete(call));
    await page.goto(`/create/tasks/${task}`);
    await expect(page.getByRole('heading', { name: 'Waiting for approval' })).toBeVisible();
    await expect(page.getByRole('link', { name: 'See the plan' })).toHaveAttribute(
      'href',
      new RegExp(`/rigger/runs/${run.id}$`),
    );
    await expect.poll(() => streams.size).toBe(0);

    await sandbox.rigger('admin').rejectRun(run.id, { comment: 'Half of that will do.' });
    await expect(page.getByTestId('text-output-box')).toContainText(/^Rejected[^]*Half of that/);
    await page.goto(`/rigger?retired=true&q=${name}`);
    await expect(page.getByRole('row', { name })).toContainText('Never created');
  });
});
