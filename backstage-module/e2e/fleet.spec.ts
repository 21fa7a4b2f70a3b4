import { expectLegible } from './support/legible';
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

test(
  'Rigger pages and filters the fleet',
  { tag: '@main' },
  async ({ page, portal, sandbox, name }) => {
    // These wait for a review, so neither can end before it is cancelled.
    const dear = { inputs: { instance_type: 'm5.4xlarge' } };
    const runs = await Promise.all([
      sandbox.request(`${name}-a`, dear, 'team-a'),
      sandbox.request(`${name}-b`, dear, 'team-b'),
    ]);
    // Cancelled at once: the list needs the two rows, not the instances.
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
    // The unfiltered list may look the same, and the filter goes back to the first page.
    await page.waitForURL(url => url.searchParams.has('q'));
    await expect(names).toHaveText([`${name}-a`]);
    await expect(teams).toHaveCount(2);
    await portal.button('Next').click();
    await expect(names).toHaveText([`${name}-b`]);
    await names.click();
    await page.waitForURL(url => url.pathname !== '/rigger');
    await page.goBack();
    await expect(names).toHaveText([`${name}-b`]);

    await portal.choose('Owner', 'team-a');
    await expect(names).toHaveText([`${name}-a`]);
    await expect(teams).toHaveText(['team-a']);
    await page.reload();
    await expect(teams).toHaveText(['team-a']);
  },
);

test('the longest names fit the fleet at 1280 px, legibly', async ({ page, portal }) => {
  const long = 'x'.repeat(63);
  const time = new Date(Date.now() + 36 * 3_600_000).toISOString();
  const place = { account_id: '123456789012', region: 'ap-southeast-2' };
  const owner = `group:default/${long}`;
  const reason = 'Its bucket has a policy and a website, which the blueprint would remove.';
  const cost = { monthly_usd: 12345.67, approximate: true };
  // Only the layout is in question, so the lists are made up.
  const lists: Record<string, object> = {
    resources: {
      ...place,
      id: '1',
      name: long,
      owner,
      status: 'awaiting_approval',
      drift: { status: 'drifted' },
      blueprint: 'aws-ec2',
      instance_type: 'm7i-flex.12xlarge',
      cost,
      expires_at: time,
    },
    summary: { owner, resources: 1, monthly_usd: 12345.67, unpriced: 1 },
    runs: {
      id: '1',
      action: 'apply',
      resource_name: long,
      owner,
      requester: `user:default/${long}`,
      options: {},
      approval: { reasons: [reason], expires_at: time },
      plan: { add: 1, cost_after: cost },
    },
    discoveries: {
      ...place,
      cloud_id: long,
      blueprint: 'aws-s3-bucket',
      tags: { [long]: long },
      skipped: reason,
    },
    strays: {
      ...place,
      cloud_id: `arn:aws:s3:::${long}`,
      type: 'aws_s3_bucket',
      resource_id: long,
      first_seen: time,
      console_url: '/',
      advice: reason,
    },
  };
  await portal.actAs('admin');
  for (const [list, item] of Object.entries(lists)) {
    await page.route(
      url => url.pathname.endsWith(`/v1/${list}`),
      route => route.fulfill({ json: { items: [item] } }),
    );
  }
  await page.setViewportSize({ width: 1280, height: 800 });
  await page.goto('/rigger');
  for (const tab of ['Resources', 'Approvals', 'Unmanaged', 'Strays']) {
    await page.getByRole('link', { name: tab }).click();
    const grid = page.getByRole('grid', { name: tab });
    await expect(grid.getByRole('gridcell').last()).toBeInViewport({ ratio: 0.99 });
    if (tab === 'Resources') {
      await expect(portal.region('Monthly cost by team').getByRole('cell').last()).toBeInViewport({
        ratio: 0.99,
      });
    }
    await expectLegible(grid);
  }
});
