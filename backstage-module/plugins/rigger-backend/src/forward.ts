import type {
  AuthService,
  HttpAuthService,
  LoggerService,
  PermissionsService,
} from '@backstage/backend-plugin-api';
import { NotFoundError } from '@backstage/errors';
import {
  notPermitted,
  RiggerClient,
  unreachable,
  type Problem,
} from '@rigger/backstage-plugin-common';
import type { RequestHandler, Response as Reply } from 'express';
import { pipeline } from 'node:stream/promises';
import { lacking } from './permissions';

// Allow-lists, so that neither the user's own token nor a cookie leaves Backstage.
const REQUEST_HEADERS = [
  'accept',
  'content-type',
  'idempotency-key',
  'last-event-id',
  'traceparent',
];
const RESPONSE_HEADERS = ['content-disposition', 'content-type', 'retry-after'];

const ANSWER_TIMEOUT_MS = 25_000;

interface Options {
  auth: AuthService;
  httpAuth: HttpAuthService;
  logger: LoggerService;
  permissions: PermissionsService;
  baseUrl: string;
  shutdown: AbortSignal;
}

function refuse(res: Reply, title: string, problem: Problem) {
  res
    .status(problem.status)
    .type('application/problem+json')
    .json({ type: 'about:blank', title, ...problem });
}

/**
 * Repeats a call to Rigger with a token that names the signed-in user, and streams the answer back.
 * What Backstage's permission policy denies goes no further.
 */
export function forwardToRigger({
  auth,
  httpAuth,
  logger,
  permissions,
  baseUrl,
  shutdown,
}: Options): RequestHandler {
  const root = new URL(`${baseUrl.replace(/\/$/, '')}/v1`).href;

  return async (req, res) => {
    const user = await httpAuth.credentials(req, { allow: ['user'] });
    const target = new URL(root + req.url).href;
    if (!target.startsWith(`${root}/`)) throw new NotFoundError('Only /v1 is passed to Rigger.');

    const { token } = await auth.getPluginRequestToken({
      onBehalfOf: user,
      targetPluginId: 'rigger',
    });
    const rigger = new RiggerClient({ baseUrl, token: async () => token });
    const path = new URL(target).pathname.slice(new URL(root).pathname.length);
    const missing = await lacking({ permissions, user, rigger }, req.method, path);
    if (missing) {
      refuse(res, 'Forbidden', notPermitted(missing));
      return;
    }

    const headers = new Headers({ authorization: `Bearer ${token}` });
    for (const name of REQUEST_HEADERS) {
      const value = req.get(name);
      if (value) headers.set(name, value);
    }

    const call = new AbortController();
    res.once('close', () => call.abort());
    const deadline = setTimeout(() => call.abort(), ANSWER_TIMEOUT_MS);
    let answer: Response;
    try {
      answer = await fetch(target, {
        method: req.method,
        headers,
        body: req.body?.length ? req.body : undefined,
        redirect: 'error',
        signal: AbortSignal.any([call.signal, shutdown]),
      });
    } catch (error) {
      if (res.closed) return;
      logger.warn(`Rigger did not answer at ${root}: ${(error as Error).cause ?? error}`);
      refuse(res, 'Service Unavailable', unreachable);
      return;
    } finally {
      clearTimeout(deadline);
    }

    res.status(answer.status).set('Cache-Control', 'no-store');
    for (const name of RESPONSE_HEADERS) {
      const value = answer.headers.get(name);
      if (value) res.setHeader(name, value);
    }
    if (answer.headers.get('content-type')?.startsWith('text/event-stream')) {
      // Compression and nginx would otherwise hold the lines back until the run ends.
      res.set({ 'Cache-Control': 'no-cache, no-transform', 'X-Accel-Buffering': 'no' });
      res.flushHeaders();
    }
    // Either side may hang up. The pipeline then closes the other, and the client resumes.
    await pipeline(answer.body ?? [], res).catch(error =>
      logger.debug(`Answer cut short: ${error}`),
    );
  };
}
