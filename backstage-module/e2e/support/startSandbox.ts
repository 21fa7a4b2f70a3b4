import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, globSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { expect } from '@playwright/test';
import type { Forge } from './Sandbox';

const checkout = resolve(__dirname, '../../..');
const keptLogs = resolve(__dirname, '../../test-results/sandbox');

export interface Running {
  dir: string;
  stop(): Promise<void>;
}

/**
 * Starts a sandbox with the portal. RIGGER_PORTAL names a folder, laid out like the checkout, that
 * holds another portal.
 */
export async function startSandbox(forge: Forge): Promise<Running> {
  const dir = mkdtempSync(join(tmpdir(), 'rigger-browser-'));
  const tools = process.env.RIGGER_TOOLS ?? join(checkout, '.tools');
  const portal = process.env.RIGGER_PORTAL ?? checkout;
  const args = ['sandbox', '--dir', dir, '--tools', tools, '--portal', portal, '--forge', forge];
  const sandbox = spawn(join(checkout, 'bin/rigger'), args, { stdio: 'inherit' });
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
    await expect.poll(() => ready() || sandbox.exitCode !== null, { timeout: 240_000 }).toBe(true);
    expect(ready(), 'the sandbox is running').toBe(true);
  } catch (error) {
    await stop();
    throw error;
  }
  return { dir, stop };
}
