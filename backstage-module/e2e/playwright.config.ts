import { execFileSync } from 'node:child_process';
import { defineConfig } from '@playwright/test';

const chromium = execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();

// One sandbox serves a whole invocation. It has Gitea and skips the provider's pauses, unless
// RIGGER_FORGE=github asks for the second, which has GitHub's stand-in and keeps them. The tags:
//   @main    the main path of each feature, for `make test`
//   @forges  depends on the forge, and so runs on both
//   @paced   acts on a run while the provider pauses, and so runs only on the second
//   @packed  try-packed runs it in an app that has installed the plugins
//   @alone   keeps the catalog too busy to show another test's entities, and so runs by itself
const tags =
  process.env.RIGGER_FORGE === 'github' ? { grep: /@forges|@paced/ } : { grepInvert: /@paced/ };

export default defineConfig({
  ...tags,
  testMatch: '*.spec.ts',
  globalSetup: './support/startSandbox.ts',
  outputDir: '../test-results/browser',
  reporter: 'list',
  forbidOnly: true,
  // Tests mostly wait for Terraform, so they overlap. Each has resources of its own.
  fullyParallel: true,
  workers: 4,
  timeout: 600_000,
  expect: { timeout: 120_000 },
  use: {
    timezoneId: 'UTC',
    viewport: { width: 1360, height: 900 },
    actionTimeout: 120_000,
    screenshot: 'only-on-failure',
    launchOptions: {
      executablePath: chromium,
      args: [
        '--disable-gpu',
        '--disable-quic',
        '--no-first-run',
        '--disable-background-networking',
        '--disable-component-update',
        '--disable-sync',
      ],
    },
  },
});
