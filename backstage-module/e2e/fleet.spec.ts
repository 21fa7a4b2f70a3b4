import { expect, test } from './support/test';

test('the fleet page says when Rigger is unreachable, and recovers by itself', async ({
  page,
  portal,
}) => {
  await page.route('**/api/rigger/**', route => route.abort());
  await page.goto('/rigger?q=no-such-name');
  await expect(page.getByRole('alert')).toContainText('Rigger is unreachable.');
  await expect(portal.button('Try again')).toBeVisible();
  await page.unrouteAll();
  await expect(page.getByText('No resource matches')).toBeVisible();
  await expect(page.getByRole('link', { name: 'Unmanaged' })).toBeHidden();
});

test('Rigger pages and filters the fleet', async ({ page, portal, sandbox, name }) => {
  const bucket = { blueprint: 'aws-s3-bucket', inputs: {} };
  const runs = await Promise.all([
    sandbox.request(`${name}-a`, bucket, 'team-a'),
    sandbox.request(`${name}-b`, bucket, 'team-b'),
  ]);
  // Cancelled at once: the list needs the two rows, not the buckets.
  await Promise.all(runs.map(run => sandbox.rigger('admin').cancelRun(run.id)));
  // Pages of one row spare the test another 24 resources.
  await page.route('**/v1/resources?*', route =>
    route.continue({
      url: route
        .request()
        .url()
        .replace(/limit=\d+/, 'limit=1'),
    }),
  );
  const names = page.getByRole('grid', { name: 'Resources' }).getByRole('link');
  const teams = portal.region('Monthly cost by team').getByRole('rowheader');

  await page.goto('/rigger?retired=true');
  await page.getByRole('searchbox', { name: 'Name' }).fill(` ${name.toUpperCase()}`);
  await expect(names).toHaveText([`${name}-a`]);
  await expect(teams).toHaveCount(2);
  await portal.button('Next').click();
  await expect(names).toHaveText([`${name}-b`]);

  await portal.choose('Owner', 'team-a');
  await expect(names).toHaveText([`${name}-a`]);
  await expect(teams).toHaveText(['team-a']);
  await page.reload();
  await expect(teams).toHaveText(['team-a']);
});
