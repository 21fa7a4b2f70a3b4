import { Backstage } from './support/Backstage';
import { expect, test } from './support/test';

test('the catalog follows a resource from its creation to its end, with one location', async ({
  sandbox,
  request,
  name,
}) => {
  const backstage = new Backstage(request);
  const entity = () => backstage.call(`/catalog/entities/by-name/resource/default/${name}`);
  const locations = async () => {
    const all: { data: { target: string } }[] = await backstage.json('/catalog/locations');
    return all.map(({ data }) => data.target).filter(target => target.includes(`/${name}/`));
  };

  await sandbox.untilRun(await sandbox.request(name), 'succeeded');
  const { outputs, catalog_url } = await sandbox.rigger().getResource(name);
  await expect
    .poll(async () => (await entity()).json())
    .toMatchObject({
      metadata: {
        labels: { 'rigger/status': 'ready' },
        annotations: { 'rigger/private-ip': outputs.private_ip },
      },
      spec: { owner: 'group:default/team-a' },
    });
  expect(await locations()).toEqual([catalog_url]);

  const { run } = await sandbox.rigger().submit({ action: 'destroy', name });
  await sandbox.untilRun(run, 'succeeded');
  await expect.poll(locations).toEqual([]);
  await expect.poll(async () => (await entity()).status()).toBe(404);
});
