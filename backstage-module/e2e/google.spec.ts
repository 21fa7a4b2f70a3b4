import { Form } from './support/Form';
import { expectLegible } from './support/legible';
import { expect, test } from './support/test';

for (const [blueprint, route] of [
  ['gcp-compute-instance', '/compute/v1/'],
  ['gcp-storage-bucket', '/storage/v1/b/'],
]) {
  test(`${blueprint} is created, changed, checked and destroyed from the portal`, async ({
    page,
    portal,
    sandbox,
    name,
  }) => {
    const instance = blueprint.endsWith('instance');
    const form = new Form(page, blueprint);
    await form.open();
    await expectLegible(page.locator('form'), async () => {
      await form.begin(name);
      await form.field('Region').click();
      await expect(page.getByRole('listbox').getByRole('option')).toHaveText(['us-central1']);
      await form.pick('Region', 'us-central1');
      if (instance) await form.pick('Machine type', 'e2-sm', /^e2-small/);
      else await form.field('Bucket name').fill(name);
    });
    await expect(await form.review()).toContainText('in us-central1 for team-a');
    await form.submit();
    await form.untilDone();

    const { outputs } = await sandbox.rigger().getResource(name);
    const address = `${sandbox.info.gcp_endpoint}${route}${outputs.instance_id ?? name}`;
    const google = (method: string, path = '', data?: object) =>
      page.request.fetch(address + path, {
        method,
        data,
        headers: { Authorization: `Bearer ${sandbox.info.gcp_access_token}` },
      });

    await form.load(name);
    if (instance) await form.pick('Machine type', 'e2-med', /^e2-medium/);
    else await form.choose('Versioning', 'true');
    await form.review();
    await form.submit();
    await form.untilDone();
    expect(await (await google('GET')).json()).toMatchObject(
      instance
        ? { machineType: expect.stringMatching(/e2-medium$/) }
        : { versioning: { enabled: true } },
    );

    await (instance ? google('POST', '/stop') : google('PATCH', '', { labels: { by: 'hand' } }));
    await portal.openEntity(name);
    await portal.button('Check for drift').click();
    await expectLegible(portal.card, () =>
      expect(portal.card).toContainText('what Google Cloud has now'),
    );

    await form.load(name, 'destroy');
    await form.review();
    await form.submit();
    await form.untilDone();
    expect((await google('GET')).status()).toBe(404);
  });
}
