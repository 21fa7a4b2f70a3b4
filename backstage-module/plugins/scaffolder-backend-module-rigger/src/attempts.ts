import type { ActionContext } from '@backstage/plugin-scaffolder-node';
import type { JsonObject } from '@backstage/types';
import type { RiggerClient, Run } from '@rigger/backstage-plugin-common';
import { patiently, type Connection } from './connection';

export type Context = Pick<
  ActionContext<JsonObject>,
  'checkpoint' | 'getInitiatorCredentials' | 'isDryRun' | 'logger' | 'signal' | 'step' | 'task'
>;

export function endedBadly({ status }: Run): boolean {
  return status === 'failed' || status === 'cancelled';
}

/**
 * Picks the run that a step should follow. A step cannot see why it runs again, but if it has
 * already reported the run's failure then someone pressed Retry, and the run is retried. After a
 * mere restart, the step reports the failure that it missed.
 */
export async function currentAttempt(
  rigger: Connection,
  ctx: Context,
  runId: string,
): Promise<Run> {
  const run = await patiently(ctx, () => latestAttempt(rigger.service, runId));
  if (!endedBadly(run) || (await markReported(ctx, run.id))) return run;

  ctx.logger.info('Retrying the run.');
  const client = rigger.as(await ctx.getInitiatorCredentials());
  const key = `${ctx.task.id}/retry/${run.id}`;
  return (await patiently(ctx, () => client.retryRun(run.id, key))).run;
}

/** Records that the task shows this run's bad end, and returns whether that is news. */
export async function markReported(ctx: Context, runId: string): Promise<boolean> {
  let news = false;
  await ctx.checkpoint({
    key: `reported.${runId}`,
    fn() {
      news = true;
      return true;
    },
  });
  return news;
}

// A retry, by this task or from the run's page, is a later run for the same action and revision.
async function latestAttempt(client: RiggerClient, runId: string): Promise<Run> {
  const run = await client.getRun(runId);
  if (!endedBadly(run)) return run;
  const { last_run_id: lastId = runId } = await client.getResource(run.resource_id);
  const last = await client.getRun(lastId);
  return last.action === run.action && last.revision === run.revision ? last : run;
}
