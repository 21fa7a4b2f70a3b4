import { randomBytes } from 'node:crypto';
import { test as base, expect } from '@playwright/test';
import { borrowSandbox } from './lendSandbox';
import { Portal } from './Portal';
import type { Forge, Sandbox } from './Sandbox';

export { expect };

/** Each test gets the sandbox, the portal and a name that no other test uses. */
export const test = base.extend<{ forge: Forge; sandbox: Sandbox; portal: Portal; name: string }>({
  forge: ['gitea', { option: true }],
  // The wait for a sandbox, and for the other forge's tests to end, is not the test's own time.
  sandbox: [({ forge }, provide) => borrowSandbox(forge, provide), { timeout: 0 }],
  /* eslint-disable no-empty-pattern -- Playwright reads a fixture's needs from the pattern */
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
