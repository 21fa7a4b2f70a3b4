import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { Sandbox, type Forge } from './Sandbox';
import { startSandbox, type Running } from './startSandbox';

/**
 * Runs beside the workers and lends their tests one sandbox at a time. A test has it for as long as
 * it keeps its connection, and the sandbox of the next forge starts when the last has let go.
 * RIGGER_SANDBOX names the folder of one that is already running, to use instead.
 */
export default async function lendSandbox() {
  if (process.env.RIGGER_SANDBOX) return undefined;

  let current: { forge: Forge; running: Promise<Running>; loans: Promise<unknown>[] } | undefined;
  let queue = Promise.resolve();

  async function stop() {
    await current?.running.then(running => running.stop(), Boolean);
  }

  async function lend(socket: Socket, forge: Forge, returned: Promise<unknown>) {
    if (current?.forge !== forge) {
      await Promise.all(current?.loans ?? []);
      await stop();
      current = { forge, running: startSandbox(forge), loans: [] };
    }
    current.loans.push(returned);
    const reply = await current.running.then(
      ({ dir }) => ({ dir }),
      error => ({ error: String(error) }),
    );
    socket.write(`${JSON.stringify(reply)}\n`);
  }

  const server = createServer(socket => {
    const returned = new Promise(resolve => socket.on('close', resolve).on('error', resolve));
    socket.once('data', forge => {
      queue = queue.then(() => lend(socket, String(forge) as Forge, returned));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  process.env.RIGGER_SANDBOX_LENDER = String((server.address() as AddressInfo).port);
  return async () => {
    server.close();
    await queue;
    await stop();
  };
}

/** Calls `use` with a sandbox that has the forge. */
export async function borrowSandbox(forge: Forge, use: (sandbox: Sandbox) => Promise<void>) {
  if (process.env.RIGGER_SANDBOX) return use(new Sandbox(process.env.RIGGER_SANDBOX));

  const socket = connect(Number(process.env.RIGGER_SANDBOX_LENDER), '127.0.0.1');
  try {
    socket.write(forge);
    const [line] = await once(createInterface(socket), 'line');
    const { dir, error } = JSON.parse(line);
    if (error) throw new Error(error);
    return await use(new Sandbox(dir));
  } finally {
    socket.destroy();
  }
}
