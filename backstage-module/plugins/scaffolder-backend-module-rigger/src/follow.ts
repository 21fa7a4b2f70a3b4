import { createTemplateAction } from '@backstage/plugin-scaffolder-node';
import {
  entityRefOf,
  ExactNumber,
  isRetired,
  RiggerError,
  riggerReadPermission,
} from '@rigger/backstage-plugin-common';
import { currentAttempt, endedBadly, markReported } from './attempts';
import { patiently, type Connection } from './connection';
import { awaitEntity, type CatalogAccess } from './entity';
import { examples } from './follow.examples';
import { cancelRun, outcomeOf, waitOf } from './outcome';
import { asMarkdown, plainly } from './plainly';
import { watch } from './watch';

/** Creates `rigger:follow`. */
export function createFollowAction(rigger: Connection, catalog: CatalogAccess) {
  const action = createTemplateAction({
    id: 'rigger:follow',
    description:
      "Shows a Rigger run's log, and fails if the run fails. A run that waits for approval ends the step.",
    examples,
    supportsDryRun: true,
    schema: {
      input: {
        runId: z => z.string().describe('The run, from rigger:request.'),
        until: z => z.enum(['planned', 'finished']).optional().describe('finished by default.'),
        after: z =>
          z
            .number()
            .int()
            .min(0)
            .optional()
            .describe("An earlier step's lastLine, so that no line is shown twice."),
      },
      output: {
        status: z => z.string().describe("The run's status."),
        runId: z => z.string().describe('The run that was followed: a new one after Retry.'),
        runUrl: z => z.string().describe("The run's page."),
        waitsFor: z =>
          z.string().optional().describe('While the run waits: for whom and why, in Markdown.'),
        lastLine: z => z.number().describe('The number of the last log line shown.'),
        repoUrl: z => z.string().optional().describe("The resource's repository."),
        entityRef: z => z.string().optional().describe('The catalog entity, while there is one.'),
        outputs: z =>
          z
            .record(z.unknown())
            .describe(
              "The blueprint's outputs, such as instance_id. A number too long for a template is text.",
            ),
      },
    },

    async handler(ctx) {
      const { logger, signal } = ctx;
      const { runId, until = 'finished' } = ctx.input;
      if (ctx.isDryRun) {
        logger.info('A dry run starts no run to follow.');
        ctx.output('runId', runId);
        return;
      }

      let id = runId;
      // Asked once, since the person's token may have expired by the time of a repeat.
      await ctx.checkpoint({
        key: 'permitted',
        fn: async () => rigger.authorize(await ctx.getInitiatorCredentials(), riggerReadPermission),
      });
      const follow = async () => {
        ({ id } = await currentAttempt(rigger, ctx, runId));
        const after = id === runId ? (ctx.input.after ?? 0) : 0;
        const { run, lastLine } = await watch(rigger.service, id, { until, after, logger, signal });
        if (run.concealed)
          logger.info(
            `Other people can read this task, so the log is only at ${rigger.runUrl(id)}`,
          );
        if (endedBadly(run)) {
          await markReported(ctx, id);
          throw new Error(await outcomeOf(rigger, run));
        }
        const wait = run.status === 'awaiting_approval' ? waitOf(run) : undefined;
        return { id, lastLine, status: run.status, resourceId: run.resource_id, wait };
      };
      const observe = async () => {
        // A plan step that has passed stays passed, which leaves Retry to the step that failed.
        const seen = await (until === 'planned'
          ? ctx.checkpoint({ key: `planned.${runId}`, fn: follow })
          : follow());
        const resource = await patiently(ctx, () => rigger.service.getResource(seen.resourceId));
        // The run stands whatever the catalog does, so a slow catalog does not fail the task.
        if (until === 'finished' && resource.catalog_url) {
          await awaitEntity(catalog, resource, signal).catch(error => {
            if (signal?.aborted) return;
            logger.warn(`The catalog may not show ${resource.name} as it is yet. ${error.message}`);
          });
        }
        signal?.throwIfAborted();
        return { seen, resource };
      };
      const { seen, resource } = await observe().catch(async error => {
        if (signal?.aborted) {
          await markReported(ctx, id);
          throw new Error(await cancelRun(rigger, id, logger));
        }
        if (!(error instanceof RiggerError && error.temporary)) throw error;
        throw new Error(
          `${error.message} The run goes on without this task, and Retry follows it again. See ${rigger.runUrl(id)}`,
        );
      });

      if (seen.wait) {
        logger.warn(`Waiting at ${rigger.runUrl(seen.id)} ${seen.wait}`);
        ctx.output('waitsFor', asMarkdown(seen.wait));
      }
      ctx.output('status', seen.status);
      ctx.output('runId', seen.id);
      ctx.output('runUrl', rigger.runUrl(seen.id));
      ctx.output('lastLine', seen.lastLine);
      ctx.output('outputs', withDigitsAsText(resource.outputs));
      if (resource.repo_url) ctx.output('repoUrl', resource.repo_url);
      if (resource.catalog_url && !isRetired(resource))
        ctx.output('entityRef', entityRefOf(resource));
    },
  });
  return { ...action, handler: plainly(action.handler) };
}

/** A template reads each number as a float, so one that a float would change is passed as its digits. */
function withDigitsAsText(outputs: Record<string, unknown>): Record<string, unknown> {
  function asText(this: Record<string, unknown>, key: string, value: unknown) {
    return this[key] instanceof ExactNumber ? String(this[key]) : value;
  }
  return JSON.parse(JSON.stringify(outputs, asText));
}
