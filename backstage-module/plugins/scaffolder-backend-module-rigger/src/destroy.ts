import type { JsonObject } from '@backstage/types';
import {
  destroySettings,
  requestFrom,
  type Form,
  type Resource,
  type RiggerClient,
} from '@rigger/backstage-plugin-common';
import { currentAttempt, endedBadly, markReported, type Context } from './attempts';
import type { Connection } from './connection';
import { cancelRun, outcomeOf, waitOf } from './outcome';
import { watch } from './watch';

/** The inputs that must be applied before a destroy, which takes none itself. */
export async function inputsToPrepare(client: RiggerClient, form: Form, resource: Resource) {
  const { first } = await destroySettings(client, form, resource);
  // A destroy that is refused must leave the resource as it was.
  if (first) await client.validate(requestFrom(form));
  return first as JsonObject | undefined;
}

/** Follows the apply of those inputs, and fails unless the destroy can come next. */
export async function awaitPreparation(rigger: Connection, ctx: Context, runId: string) {
  const { logger, signal } = ctx;
  let id = runId;
  let reason: string;
  try {
    ({ id } = await currentAttempt(rigger, ctx, runId));
    logger.info(`Applying the settings for the destroy first: ${rigger.runUrl(id)}`);
    const { run } = await watch(rigger.service, id, {
      until: 'finished',
      after: 0,
      logger,
      signal,
    });
    signal?.throwIfAborted();
    if (run.status === 'succeeded') return;
    if (endedBadly(run)) await markReported(ctx, id);
    reason = endedBadly(run)
      ? await outcomeOf(rigger, run)
      : `${waitOf(run)} Then press Retry to destroy. See ${rigger.runUrl(id)}`;
  } catch (error) {
    if (!signal?.aborted) throw error;
    await markReported(ctx, id);
    reason = await cancelRun(rigger, id, logger);
  }
  throw new Error(`Nothing was destroyed, since its settings must be applied first. ${reason}`);
}
