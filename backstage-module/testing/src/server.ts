import { once } from 'node:events';
import {
  createServer,
  type IncomingHttpHeaders,
  type Server,
  type ServerResponse,
} from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface Call {
  /** The method and the path, as in `GET /v1/me`. */
  route: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  body: unknown;
  /** The body as it was sent, with the digits that parsing loses. */
  text: string;
}

/** Returns the JSON to answer with, or nothing if it answers by itself. */
export type Handler = (call: Call, res: ServerResponse) => object | void;

const servers: Server[] = [];

afterEach(() => {
  for (const server of servers.splice(0)) server.close().closeAllConnections();
});

/** Serves the routes on loopback until the test ends. Any other route is not found. */
export async function serve(routes: Record<string, Handler>) {
  const calls: Call[] = [];
  const server = createServer(async (req, res) => {
    const { pathname, searchParams } = new URL(req.url!, 'http://127.0.0.1');
    const sent = await text(req);
    const call = {
      route: `${req.method} ${pathname}`,
      query: searchParams,
      headers: req.headers,
      body: JSON.parse(sent || 'null'),
      text: sent,
    };
    calls.push(call);
    const reply = (routes[call.route] ?? problem(404, 'not_found', 'No such thing.'))(call, res);
    if (reply) res.setHeader('Content-Type', 'application/json').end(JSON.stringify(reply));
  });
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    calls,
    callsTo: (route: string) => calls.filter(call => call.route === route),
  };
}

export function problem(status: number, code: string, detail: string, hint?: string): Handler {
  return (_call, res) => {
    res.writeHead(status, { 'Content-Type': 'application/problem+json' });
    res.end(JSON.stringify({ status, code, detail, hint }));
  };
}

/** Closes the connection without an answer. */
export const hangUp: Handler = (_call, res) => {
  res.destroy();
};

/** Uses each handler once, and the last from then on. */
export function inTurn(...handlers: Handler[]): Handler {
  let turn = 0;
  return (call, res) => handlers[Math.min(turn++, handlers.length - 1)](call, res);
}

/** Sends server-sent events and leaves the stream open. */
export function events(...list: [name: string, data: object][]): Handler {
  return (_call, res) => {
    res.writeHead(200, { 'Content-Type': 'text/event-stream' });
    res.write(
      list.map(([name, data]) => `event: ${name}\ndata: ${JSON.stringify(data)}\n\n`).join(''),
    );
  };
}
