import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, globSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { expect } from '@playwright/test';
import { PROGRAM } from './Sandbox';

const checkout = resolve(__dirname, '../../..');
const keptLogs = resolve(__dirname, '../../test-results/sandbox');

/**
 * Starts the sandbox that the tests share, and returns the way to stop it. RIGGER_SANDBOX names the
 * folder of one that is already running, to use instead. RIGGER_PORTAL names a folder, laid out like
 * the checkout, that holds another portal.
 */
export default async function startSandbox() {
  if (process.env.RIGGER_SANDBOX) return undefined;

  const forge = process.env.RIGGER_FORGE ?? 'gitea';
  const dir = mkdtempSync(join(tmpdir(), 'rigger-browser-'));
  const tools = process.env.RIGGER_TOOLS ?? join(checkout, '.tools');
  const portal = process.env.RIGGER_PORTAL ?? checkout;
  const args = ['sandbox', '--dir', dir, '--tools', tools, '--portal', portal, '--forge', forge];
  if (forge === 'gitea') args.push('--hurry');
  const sandbox = spawn(PROGRAM, args, { stdio: 'inherit' });
  const exited = once(sandbox, 'exit');

  async function stop() {
    sandbox.kill('SIGTERM');
    await exited;
    for (const log of globSync('run/*.log', { cwd: dir })) {
      cpSync(join(dir, log), join(keptLogs, forge, log));
    }
    rmSync(dir, { recursive: true });
  }

  const ready = () => existsSync(join(dir, 'sandbox.json'));
  try {
    const settled = () => ready() || sandbox.exitCode !== null;
    await expect.poll(settled, { timeout: 240_000, intervals: [200] }).toBe(true);
    expect(ready(), 'the sandbox is running').toBe(true);
  } catch (error) {
    await stop();
    throw error;
  }
  process.env.RIGGER_SANDBOX = dir;
  return stop;
}
