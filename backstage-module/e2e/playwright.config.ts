import { execFileSync } from 'node:child_process';
import { defineConfig } from '@playwright/test';
import { Sandbox, type Forge } from './support/Sandbox';

const chromium = execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();

const projects = [
  { name: 'gitea', use: { forge: 'gitea' as const } },
  { name: 'github', use: { forge: 'github' as const }, testMatch: '*.both.spec.ts' },
];
const given = process.env.RIGGER_SANDBOX;

export default defineConfig<{ forge: Forge }>({
  testMatch: '*.spec.ts',
  projects: projects.filter(({ name }) => !given || name === new Sandbox(given).forge),
  globalSetup: './support/lendSandbox.ts',
  outputDir: '../test-results/browser',
  reporter: 'list',
  forbidOnly: true,
  // Tests mostly wait for Terraform, so they overlap. Each has resources of its own.
  fullyParallel: true,
  workers: 3,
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
