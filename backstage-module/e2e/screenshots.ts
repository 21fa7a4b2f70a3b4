// Retakes the pictures in docs/images: yarn e2e --config e2e/screenshots.config.ts
import { resolve } from 'node:path';
import { Form } from './support/Form';
import { expect, test } from './support/test';

const fleet = [
  ['web-1', 'team-a', 'us-east-1', 't3.micro', undefined],
  ['load-test', 'team-a', 'us-west-2', 'c6i.large', '72h'],
  ['ci-runner', 'team-b', 'eu-west-1', 'm5.xlarge', undefined],
  ['bastion', 'platform', 'us-east-1', 't3.small', undefined],
  ['search-dev', 'team-b', 'us-east-1', 't3.medium', '14d'],
] as const;

test('screenshots', async ({ page, portal, sandbox }) => {
  async function take(name: string, height: number) {
    await page.setViewportSize({ width: 1280, height });
    await page.mouse.move(0, height / 2);
    const path = resolve(__dirname, `../../docs/images/${name}.png`);
    await page.screenshot({ path, animations: 'disabled' });
  }

  await Promise.all(
    fleet.map(async ([name, owner, region, instance_type, ttl]) => {
      const fields = { owner, region, ttl, inputs: { instance_type } };
      await sandbox.create(name, fields, owner === 'platform' ? 'admin' : owner);
    }),
  );
  const stop = await sandbox.rigger('team-b').submit({ action: 'stop', name: 'search-dev' });

  await portal.openEntity('web-1');
  await portal.button('Resize').click();
  await portal.choose('New type', /^t3\.medium/);
  await portal.button('Preview').click();
  await portal.button('Apply').click();
  await page.getByRole('link', { name: 'CI/CD' }).click();
  await expect(portal.runStatus).toHaveText('Succeeded');
  await expect(portal.region('Runs')).not.toContainText('Applying');
  await take('cicd', 1000);

  await sandbox.untilRun(stop.run, 'succeeded');
  await page.goto('/rigger');
  await expect(portal.region('Monthly cost by team')).toBeVisible();
  await expect(page.getByRole('link', { name: 'web-1' })).toBeVisible();
  await take('fleet', 780);

  await page.setViewportSize({ width: 1280, height: 1200 });
  const form = new Form(page);
  await form.load('load-test');
  await form.field('Instance type').fill('t3.m');
  await expect(page.getByRole('option', { name: '/month' }).first()).toBeVisible();
  await take('form', 900);

  await sandbox.tag(await sandbox.instanceIdOf('web-1'), { Name: 'web-old', Patched: 'monday' });
  await portal.openEntity('web-1');
  await portal.button('Check for drift').click();
  await expect(portal.button('Revert')).toBeVisible();
  await take('drift', 800);

  const pull = await sandbox.openPull('bastion', values => values.replace('t3.small', 't3.large'));
  await expect.poll(() => sandbox.comments('bastion', pull)).toContain('t3.large');
  await page.goto(`${await sandbox.makePublic('bastion')}/pulls/${pull}`);
  await take('pull-request', 900);
});
