import type { LoggerService } from '@backstage/backend-plugin-api';
import type { RiggerClient, Run } from '@rigger/backstage-plugin-common';
import { TaskLog } from './TaskLog';

/** A task gives up on a Rigger that stays away this long. Retry picks the run up again. */
const MAX_OUTAGE_MS = 10 * 60_000;

interface Options {
  until: 'planned' | 'finished';
  after: number;
  logger: LoggerService;
  signal?: AbortSignal;
}

/** Copies a run's log to the task's until the run ends, waits for a person or gets far enough. */
export async function watch(
  client: RiggerClient,
  runId: string,
  { until, after, logger, signal }: Options,
): Promise<{ run: Run; lastLine: number }> {
  const log = new TaskLog(logger);
  let lastLine = after;
  let awaySince: number | undefined;

  try {
    for await (const event of client.followRun(runId, { after, signal })) {
      if (event.type === 'reconnecting') {
        if (!awaySince)
          logger.warn('Lost the connection to Rigger. The run goes on; reconnecting.');
        awaySince ??= Date.now();
        if (Date.now() - awaySince > MAX_OUTAGE_MS) throw event.error;
        continue;
      }
      awaySince = undefined;
      if (event.type === 'log') {
        log.add(event.line);
        lastLine = event.line.seq;
      } else if (
        event.type === 'end' ||
        event.run.status === 'awaiting_approval' ||
        (until === 'planned' && event.run.status === 'applying')
      ) {
        return { run: event.run, lastLine };
      }
    }
  } finally {
    log.flush();
  }
  throw new Error(`The stream of run ${runId} ended before the run did.`);
}
