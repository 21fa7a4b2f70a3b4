import { expectUsable } from './support/legible';
import { expect, test } from './support/test';

test('an administrator finds a network, reads its code, leaves a part out and adopts it', async ({
  page,
  portal,
  sandbox,
  name,
}) => {
  const vpc = await sandbox.network('10.71.0.0/16');
  await sandbox.tag(vpc, { Name: name, Note: '<img src=x>' });
  const subnets = [];
  for (const [n, Name] of ['front', 'back'].entries()) {
    subnets.push(await sandbox.subnet(vpc, `10.71.${n}.0/24`));
    await sandbox.tag(subnets[n], { Name });
  }

  await portal.actAs('admin');
  await page.goto('/rigger/unmanaged');
  await portal.choose('Look for', 'Every type');
  // A scan looks for the type that the list shows, which spares it every other.
  await page.getByRole('searchbox', { name: 'Type' }).fill('AWS_VPC');
  await expect(page).toHaveURL(/type=AWS_VPC/);
  await portal.button('Scan accounts').click();
  const row = page.getByRole('row', { name: vpc }).filter({ hasText: 'with 2 parts' });
  await expect(row).toBeVisible();
  await expect(page.getByText('AWS made it by default').first()).toBeVisible();
  await expect(portal.region('Coverage')).toContainText(/\d+% managed/);

  const dialog = page.getByRole('dialog');
  const code = dialog.getByRole('region', { name: 'Generated code' });
  await expectUsable(dialog, async () => {
    await row.getByRole('button', { name: 'Adopt' }).click();
    await expect(code).toContainText('resource "aws_subnet" "back"');
  });
  await expect(code).toContainText('"<img src=x>"');
  await expect(code).not.toContainText(vpc);
  await dialog.getByText('aws_subnet.back').click();
  await expect(dialog.getByRole('status', { name: 'Code' })).toHaveText('main.tf, with 2 objects');
  await expect(code).not.toContainText('"back"');
  await portal.choose('Owner', 'team-b');
  await dialog.getByRole('button', { name: 'Adopt' }).click();
  await expect(portal.runStatus).toHaveText('Succeeded');
  await expect(portal.region('Plan')).toContainText('2 to import');
  expect(await sandbox.tagsOf(subnets[0])).toHaveProperty('rigger:id');
  expect(await sandbox.tagsOf(subnets[1])).toEqual({ Name: 'back' });
});
