import { expect, test } from './support/test';

// A bucket, because its runs do not wait as an instance's do.
test('inputs are edited and taken back, and the resource is protected', async ({
  page,
  portal,
  sandbox,
  name,
}) => {
  await sandbox.untilRun(
    await sandbox.request(name, { blueprint: 'aws-s3-bucket', inputs: {} }),
    'succeeded',
  );
  const { card, dialog } = portal;
  const stored = () => sandbox.rigger().getResource(name);
  await portal.openEntity(name);

  await test.step('edit inputs', async () => {
    await portal.button('Edit inputs').click();
    await dialog.getByRole('textbox', { name: 'tags' }).fill('team=web');
    await portal.button('Preview').click();
    await expect(dialog.getByRole('alert')).toContainText('tags cannot be read');
    await dialog.getByRole('textbox', { name: 'tags' }).fill('{"team": "web"}');
    await portal.button('Preview').click();
    await expect(dialog).toContainText('null → "web"');
    await portal.button('Apply').click();
    await expect.poll(stored).toMatchObject({ status: 'ready', inputs: { tags: { team: 'web' } } });
    await expect(portal.state).toHaveText('Ready');
  });

  await test.step('leaving the preview of an earlier revision discards it', async () => {
    await portal.more('Go back to a revision');
    await dialog.getByText('Revision 1').click();
    await portal.button('Preview').click();
    await expect(dialog).toContainText('"web" → null');
    await page.keyboard.press('Escape');
    await expect(dialog).toBeHidden();
    await expect.poll(stored).toMatchObject({ status: 'ready', revision: 2 });
    await expect(portal.state).toHaveText('Ready');
  });

  await test.step('protect', async () => {
    await portal.more('Protect');
    await portal.button('Apply').click();
    await expect(card).toContainText(`${name} is protected`);
    await expect(portal.button('Destroy')).toBeDisabled();
  });
});
