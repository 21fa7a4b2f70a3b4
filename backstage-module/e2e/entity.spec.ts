import { Form } from './support/Form';
import { expectLegible, expectUsable } from './support/legible';
import { expect, test } from './support/test';

test('an owner extends, schedules, stops, starts and destroys from the entity page', async ({
  backstage,
  page,
  portal,
  sandbox,
  name,
}) => {
  await sandbox.create(name, { ttl: '72h' });
  const id = await sandbox.instanceIdOf(name);
  const { card, dialog } = portal;
  await portal.openEntity(name);
  await expect(card.getByRole('link', { name: id })).toHaveAttribute(
    'href',
    new RegExp(`region=us-east-1#.*${id}$`),
  );

  await test.step('extend', async () => {
    await expect(card).toContainText('in 3 days');
    await portal.button('Extend by a day').click();
    await expect(card).toContainText('in 4 days');
    await portal.more('Set expiry');
    await dialog.getByLabel('Destroy after').fill('2 weeks');
    await expect(dialog).toContainText(`destroy ${name} in 14 days`);
    await portal.button('Save').click();
    await expect(card).toContainText('in 14 days');
    await expectLegible(card);
  });

  await test.step('schedule', async () => {
    await expectUsable(dialog, async () => {
      await portal.button('Schedule').click();
      await dialog.getByLabel('Start at').fill('25:00');
      await expect(dialog.getByRole('alert')).toContainText('The start time "25:00"');
    });
    // These hours hold the present, so that the schedule leaves the instance running.
    const clock = (hours: number) =>
      new Date(Date.now() + hours * 3_600_000).toISOString().slice(11, 16);
    const [start, stop] = [clock(-2), clock(2)];
    await dialog.getByLabel('Start at').fill(start);
    await dialog.getByLabel('Stop at').fill(stop);
    for (const day of ['Sat', 'Sun']) await dialog.getByText(day, { exact: true }).click();
    await expect(dialog).toContainText('within these hours. The instance keeps running, and stops');
    await portal.button('Save').click();
    await expect(card).toContainText(`Mon–Sun ${start}–${stop} (UTC)`);
  });

  await test.step('stop and start', async () => {
    await portal.button('Stop').click();
    await dialog.getByRole('button', { name: 'Stop' }).click();
    await expect(portal.state).toHaveText('Stopped');
    expect((await sandbox.instance(id)).state).toBe('stopped');
    await portal.button('Start').click();
    await expect(portal.state).toHaveText('Ready');
    expect((await sandbox.instance(id)).state).toBe('running');
  });

  await test.step('destroy, by keyboard alone', async () => {
    await expect(portal.button('Destroy')).toBeEnabled();
    await portal.button('Destroy').press('Enter');
    await expect(dialog.getByRole('textbox')).toBeFocused();
    await page.keyboard.type(name.slice(0, -1));
    await expect(dialog.getByRole('button', { name: 'Destroy' })).toBeDisabled();
    await page.keyboard.type(`${name.slice(-1)}\n`);
    await expect(portal.state).toHaveText('Destroyed');
    expect((await sandbox.instance(id)).state).toBe('terminated');
  });

  await test.step('the history stays on the fleet page', async () => {
    await page.goto(`/rigger?q=${name}`);
    await expect(page.getByText('No resource matches')).toBeVisible();
    await page.getByText('Include retired').click();
    await page.getByRole('link', { name }).click();
    await expect(portal.region('Runs').getByRole('link')).toHaveText([
      /^Destroy/,
      /^Start/,
      /^Stop/,
      /^Create/,
    ]);
  });

  await test.step('its catalog address leads to the history, in either frontend system', async () => {
    await expect.poll(() => backstage.entity(name)).toBeUndefined();
    for (const app of ['', '/legacy']) {
      await page.goto(`${app}/catalog/default/resource/${name}`);
      await expect(page.getByText(`${name} was destroyed. This is its history.`)).toBeVisible();
    }
  });
});

test(
  "another team's resource can be read but not changed, in either frontend system",
  { tag: '@packed' },
  async ({ page, portal, sandbox, name }) => {
    await sandbox.create(name, { ttl: '72h', description: 'Theirs' }, 'team-b');

    await portal.openEntity(name);
    await expect(portal.state).toHaveText('Ready');
    for (const action of [
      'Resize',
      'Stop',
      'Schedule',
      'Edit inputs',
      'Extend by a day',
      'Destroy',
    ]) {
      await expect(portal.button(action)).toBeDisabled();
    }
    await expect(portal.card).toContainText('team-b');
    await portal.card.getByRole('button', { name: 'More' }).click();
    await expect(page.getByRole('menuitem', { name: 'Release' })).toBeDisabled();

    await portal.openEntity(name, { app: '/legacy' });
    await expect(portal.card).toContainText(await sandbox.instanceIdOf(name));
    await page.getByRole('tab', { name: 'CI/CD' }).click();
    await expect(portal.runStatus).toHaveText('Succeeded');
    await expect(page.getByRole('log')).toContainText('aws_instance.this');

    const form = new Form(page, 'aws-ec2', '/legacy');
    await form.open();
    await form.field('Name').fill(name);
    await expect(form.field('Description')).toHaveValue('Theirs');
    await expect(page.locator('[data-refused]').first()).toContainText('team-b');
  },
);
