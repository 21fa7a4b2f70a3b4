import { Form } from './support/Form';
import { expect, test } from './support/test';

// A bucket, because its runs do not wait as an instance's do.
test('a bucket from a generated form is edited, restored and protected', async ({
  page,
  portal,
  sandbox,
  name,
}) => {
  const { card, dialog } = portal;
  const stored = () => sandbox.rigger().getResource(name);

  await test.step('create', async () => {
    const form = new Form(page, 'aws-s3-bucket');
    await form.begin(name);
    await form.pick('Region', 'eu-', 'eu-west-1');
    await form.field('Bucket name').fill(`${name}-files`);
    await form.choose('Versioning', 'true');
    await form.review();
    await form.submit();
    await portal.button('Open in catalog').click();
    await expect(portal.state).toHaveText('Ready');
    const { region, inputs } = await stored();
    expect(region).toBe('eu-west-1');
    expect(inputs).toEqual({ bucket_name: `${name}-files`, versioning: true });
  });

  await test.step('edit inputs', async () => {
    await portal.button('Edit inputs').click();
    await portal.button('Add to AWS tags').click();
    await dialog.getByLabel('AWS tags key 1', { exact: true }).fill('team');
    await dialog.getByLabel('AWS tags value 1', { exact: true }).fill('web');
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

  await test.step('a direct push shows, and is taken back', async () => {
    const tfvars = async () => (await sandbox.file(name, 'terraform.tfvars')).text;
    await expect.poll(tfvars).toContain('"web"');
    const written = await tfvars();
    await sandbox.push(name, 'terraform.tfvars', written.replace('"web"', '"pushed"'));
    await expect(card).toContainText('Nothing was run from the changes to terraform.tfvars.');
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
