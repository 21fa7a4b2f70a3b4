import { execFile } from 'node:child_process';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { Backstage } from './support/Backstage';
import { expect, test } from './support/test';

const description = '[prod] ~5 users, <b>not</b> *bold* or [linked](/settings) & a_b\\.';

test('the catalog follows a resource from its creation to its end, with one location', async ({
  page,
  portal,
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

  await sandbox.untilRun(await sandbox.request(name, { description }), 'succeeded');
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

  // The table shows the description as plain text, and the About card as Markdown.
  const visibleText = async () => (await page.locator('body').innerText()).replace(/\p{Cf}/gu, '');
  await page.goto('/catalog');
  await page
    .getByPlaceholder(/Search|Filter/)
    .first()
    .fill(name);
  await expect.poll(visibleText).toContain(description);
  await portal.openEntity(name);
  await expect(portal.state).toHaveText('Ready');
  await expect.poll(visibleText).toContain(description);

  const { run } = await sandbox.rigger().submit({ action: 'destroy', name });
  await sandbox.untilRun(run, 'succeeded');
  await expect.poll(locations).toEqual([]);
  await expect.poll(async () => (await entity()).status()).toBe(404);
});

test('doctor finds nothing that keeps entities out or owners from pushing', async ({ sandbox }) => {
  const program = resolve(__dirname, '../../bin/rigger');
  const { stdout } = await promisify(execFile)(program, ['doctor', '--config', sandbox.configFile]);

  expect(stdout).toMatch(/^ok +Backstage catalog: nothing/m);
  expect(stdout).toMatch(/^ok +forge teams/m);
});
