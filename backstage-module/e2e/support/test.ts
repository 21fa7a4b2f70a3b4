import { randomBytes } from 'node:crypto';
import { test as base, expect } from '@playwright/test';
import { Portal } from './Portal';
import { Sandbox } from './Sandbox';

export { expect };

/** Each test gets the sandbox, the portal and a name that no other test uses. */
export const test = base.extend<{ sandbox: Sandbox; portal: Portal; name: string }>({
  /* eslint-disable no-empty-pattern -- Playwright reads a fixture's needs from the pattern */
  sandbox: ({}, provide) => provide(new Sandbox()),
  name: ({}, provide) => provide(`vm-${randomBytes(3).toString('hex')}`),
  /* eslint-enable no-empty-pattern */
  baseURL: ({ sandbox }, provide) => provide(sandbox.info.portal_url),
  portal: ({ page, sandbox }, provide) => provide(new Portal(page, sandbox)),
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
