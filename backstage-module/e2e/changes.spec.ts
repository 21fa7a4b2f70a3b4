import { expectLegible } from './support/legible';
import { BUCKET } from './support/Sandbox';
import { expect, test } from './support/test';

test('a bucket is taken back, restored and protected', async ({ page, portal, sandbox, name }) => {
  const { card, dialog } = portal;
  const stored = () => sandbox.rigger().getResource(name);

  await sandbox.create(name, BUCKET);
  await sandbox.create(name, { ...BUCKET, inputs: { tags: { team: 'web' } } });
  await portal.openEntity(name);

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

  await test.step('a direct push shows, and is taken back', async () => {
    const tfvars = async () => (await sandbox.file(name, 'terraform.tfvars')).text;
    await expect.poll(tfvars).toContain('"web"');
    const written = await tfvars();
    await sandbox.push(name, 'terraform.tfvars', written.replace('"web"', '"pushed"'));
    await expectLegible(card, () =>
      expect(card).toContainText('Nothing was run from the changes to terraform.tfvars.'),
    );
    await portal.button('Restore files').click();
    await expect(card).not.toContainText('The repository differs');
    await expect.poll(tfvars).toBe(written);
  });

  await test.step('protect', async () => {
    await portal.more('Protect');
    await portal.button('Apply').click();
    await expect(card).toContainText(`${name} is protected`);
    await expect(portal.button('Destroy')).toBeDisabled();
    expect(await stored()).toMatchObject({ protected: true });
  });
});
