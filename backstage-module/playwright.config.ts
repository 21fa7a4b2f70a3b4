import { defineConfig } from '@playwright/test';
import browser from './e2e/playwright.config';

// The browser tests and the portal's API tests share one sandbox.
export default defineConfig({
  ...browser,
  testMatch: ['e2e/*.spec.ts', 'portal/test/*.spec.ts'],
  globalSetup: './e2e/support/startSandbox.ts',
  outputDir: 'test-results/browser',
});
