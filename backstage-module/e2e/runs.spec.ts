import type { Page } from '@playwright/test';
import { expectLegible } from './support/legible';
import { expect, test } from './support/test';

const lines = (page: Page) => page.getByRole('log').locator('[data-seq]');

/** Notes each size that the log on the screen has from now on, and returns how to read them. */
async function watchLogSizes(page: Page): Promise<() => Promise<number[]>> {
  const seen = await page.getByRole('log').evaluateHandle(log => {
    const sizes = new Set<number>();
    new MutationObserver(() => sizes.add(log.childElementCount)).observe(log, { childList: true });
    return sizes;
  });
  return () => seen.evaluate(sizes => [...sizes]);
}

test(
  'a run is cancelled, retried and approved, and its log arrives line by line',
  { tag: '@paced' },
  async ({ page, portal, sandbox, name }) => {
    const first = await sandbox.request(name, { inputs: { instance_type: 'm5.4xlarge' } });
    await sandbox.untilRun(first, 'awaiting_approval');
    // Left to itself, Chromium is answered in Brotli.
    await page.setExtraHTTPHeaders({ 'Accept-Encoding': 'gzip' });
    const compressed = page.waitForResponse(
      response =>
        response.url().includes('/api/rigger/') &&
        response.headers()['content-encoding'] === 'gzip',
    );
    await portal.openEntity(name, { tab: '/ci-cd' });
    await compressed;
    await expect(portal.region('Plan')).toContainText('aws_instance.this');
    await expect(portal.region('Plan')).toContainText(/\$\d+\.\d\d\/month/);
    // A cancelled create leaves the catalog, and its run's own page remains.
    await page.goto(`/rigger/runs/${first.id}`);
    await portal.button('Cancel run').click();
    await expect(portal.runStatus).toHaveText('Cancelled');
    await expect(page.getByText(`${name} was never created.`)).toBeVisible();

    await portal.button('Retry').click();
    await expect(page).not.toHaveURL(new RegExp(first.id));
    await portal.openEntity(name, { tab: '/ci-cd' });
    await expect(portal.runStatus).toHaveText('Awaiting approval');
    await expect(portal.button('Approve')).toBeDisabled();
    await expect(page.getByText('Nobody approves their own request.')).toBeVisible();
    // The stream is still open, so a portal that buffered it would have shown nothing.
    await expect(page.getByRole('log')).toContainText('Starting the apply');

    const logSizes = await watchLogSizes(page);
    await portal.actAs('admin');
    await portal.button('Approve').click();
    await expect(portal.runStatus).toHaveText('Succeeded');
    await expect(page.getByRole('log')).toContainText('aws_instance.this: Creation complete');
    expect((await logSizes()).length).toBeGreaterThan(3);
    await expect(page.getByText('Approved by admin on')).toBeVisible();
    expect(await sandbox.instance(await sandbox.instanceIdOf(name))).toEqual({
      state: 'running',
      type: 'm5.4xlarge',
    });
    await expect(page.getByRole('list', { name: 'Steps' })).toContainText(/Apply\d/);
    for (const part of ['Runs', `${name}: Create`, 'Plan', 'Log'])
      await expectLegible(portal.region(part));

    await page
      .getByRole('searchbox', { name: 'Search the log' })
      .fill('AWS_INSTANCE.this: creation');
    await expect(lines(page)).toHaveCount(1);

    await test.step('a dropped connection is resumed where it broke', async () => {
      const resumedAfter: (string | null)[] = [];
      await page.route('**/logs?*', async route => {
        resumedAfter.push(new URL(route.request().url()).searchParams.get('after'));
        if (resumedAfter.length > 1) return route.continue();
        const whole = await (await route.fetch()).text();
        const body = whole.slice(0, whole.indexOf('"seq":4'));
        return route.fulfill({ contentType: 'text/event-stream', body });
      });
      await page.getByRole('link', { name: 'Link to this run' }).click();
      await page.waitForURL('**/rigger/runs/*');
      const stored = await sandbox
        .rigger()
        .listLogLines(page.url().split('/').pop() ?? '', { limit: 500 });
      await expect(lines(page).locator('span')).toHaveText(stored.items.map(({ text }) => text));
      expect(resumedAfter).toEqual(['0', '3']);
    });
  },
);
