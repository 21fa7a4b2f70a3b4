import { randomBytes } from 'node:crypto';
import { test as base, expect } from '@playwright/test';
import { Backstage } from './Backstage';
import { Portal } from './Portal';
import { Sandbox } from './Sandbox';

export { expect };

interface Fixtures {
  sandbox: Sandbox;
  /** The portal in the browser. A test that asks for neither this nor the page opens none. */
  portal: Portal;
  backstage: Backstage;
  /** One that no other test uses. */
  name: string;
}

export const test = base.extend<Fixtures>({
  /* eslint-disable no-empty-pattern -- Playwright reads a fixture's needs from the pattern */
  sandbox: ({}, provide) => provide(new Sandbox(process.env.RIGGER_SANDBOX!)),
  name: ({}, provide) => provide(`vm-${randomBytes(3).toString('hex')}`),
  /* eslint-enable no-empty-pattern */
  baseURL: ({ sandbox }, provide) => provide(sandbox.info.portal_url),
  portal: ({ page, sandbox }, provide) => provide(new Portal(page, sandbox)),
  backstage: ({ request }, provide) => provide(new Backstage(request)),
  page: async ({ page }, provide) => {
    // Signs in as the guest, as a browser does that has pressed Enter on the sign-in page before.
    await page.addInitScript(() => {
      localStorage['@backstage/core:SignInPage:provider'] ??= 'guest';
    });
    // Without a GPU, a spinner that turns while Terraform works takes much of a core.
    await page.addInitScript(() => {
      const still = new CSSStyleSheet();
      still.replaceSync('*, ::before, ::after { animation: none !important }');
      document.adoptedStyleSheets.push(still);
    });
    const crashes: Error[] = [];
    page.on('pageerror', error => crashes.push(error));
    await provide(page);
    expect(crashes).toEqual([]);
  },
});
