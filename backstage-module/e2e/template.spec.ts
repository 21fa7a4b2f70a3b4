import { Form } from './support/Form';
import { expect, test } from './support/test';

const hostile =
  'a: #b ${file("x")} ${{ y }} <b>bold</b> <img src=x onerror=alert(1)> [link](/settings) *c*';

test('the form creates an instance, and destroys it again', async ({
  page,
  portal,
  sandbox,
  name,
}) => {
  const form = new Form(page);
  await form.begin(name, 'apply');
  await expect(page.getByText(`${name} is available.`)).toBeVisible();
  await form.pick('Region', 'us-east', 'us-east-1');
  await form.pick('Instance type', 't2.sm', /^t2\.small \$\d+\.\d\d\/month$/);
  await form.submit({ Description: hostile, 'Main tag': 'cost-center' });

  await page.getByRole('button', { name: 'Open in catalog' }).click();
  await expect(portal.state).toHaveText('Ready');
  const id = await sandbox.instanceIdOf(name);
  await expect(portal.card).toContainText(id);
  expect(await sandbox.instance(id)).toEqual({ state: 'running', type: 't2.small' });
  expect(await sandbox.repository(name)).toMatchObject({ private: true, archived: false });
  await expect(page.getByText(hostile, { exact: true }).first()).toBeVisible();

  await page.getByRole('link', { name: 'CI/CD' }).click();
  await expect(portal.region('Runs')).toContainText('guest');
  await expect(portal.runStatus).toHaveText('Succeeded');
  await expect(page.getByRole('log')).toContainText('aws_instance.this: Creation complete');

  await form.begin(name, 'apply');
  await expect(page.getByText('unless you choose its present type, t2.small.')).toBeVisible();

  await form.begin(name, 'destroy');
  await expect(page.getByText(`${name} will be destroyed.`)).toBeVisible();
  await form.submit();
  await expect(page.getByRole('button', { name: 'Run', exact: true })).toBeVisible();
  expect((await sandbox.instance(id)).state).toBe('terminated');
  await expect.poll(() => sandbox.repository(name)).toMatchObject({ archived: true });
  await expect.poll(() => portal.entity(name)).toBeUndefined();
});

test('the form holds back a name that cannot work, and suggests one', async ({ page, portal }) => {
  const form = new Form(page);
  await form.begin('My VM', 'apply');
  await expect(page.getByText(/is not valid.*my-vm/)).toBeVisible();
  await portal.button('Next').click();
  await expect(
    page.getByRole('listitem').filter({ hasText: 'is not valid' }).first(),
  ).toBeVisible();
  await expect(form.field('Name')).toBeVisible();
});

test('the form works without its look-ups, and a refused request fails the step with the reason', async ({
  page,
  sandbox,
  name,
}) => {
  await page.route('**/api/rigger/**', route => route.abort());
  const form = new Form(page);
  await form.begin(name, 'apply');
  await expect(page.getByText('Rigger could not check the name.')).toBeVisible();
  await form.pick('Instance type', 't2.mi', 't2.micro');
  await form.field('Region').fill('us-east1');
  await form.submit();

  await expect(page.getByRole('alert')).toContainText(/us-east1.*Did you mean "us-east-1"/);
  expect(await sandbox.rigger().checkName(name)).toMatchObject({ available: true });
});
