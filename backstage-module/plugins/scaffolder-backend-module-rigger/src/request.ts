import { createTemplateAction } from '@backstage/plugin-scaffolder-node';
import { cancelRun, patiently, type Connection } from './connection';
import { requestFrom } from './form';
import { examples } from './request.examples';

/** Creates `rigger:request`. However often the step runs, one task gives one run. */
export function createRequestAction(rigger: Connection) {
  return createTemplateAction({
    id: 'rigger:request',
    description:
      'Asks Rigger to create, change or destroy a resource, as the person who runs the template.',
    examples,
    supportsDryRun: true,
    schema: {
      input: z =>
        z.object({
          action: z
            .string()
            .describe(
              'apply, destroy, stop, start, check, plan or release. Only apply and plan read more than the name.',
            ),
          name: z.string().describe('The name of the resource.'),
          region: z.string().optional().describe('The AWS region. Needed for a new resource.'),
          owner: z.string().optional().describe('A group or user. Needed for a new resource.'),
          blueprint: z.string().optional().describe('aws-ec2 by default.'),
          inputs: z
            .record(z.unknown())
            .optional()
            .describe("The blueprint's inputs. A blank keeps its value, and null removes it."),
          description: z
            .string()
            .optional()
            .describe('Shown in the catalog and on the repository.'),
          tags: z
            .array(z.union([z.string(), z.array(z.string())]).nullish())
            .optional()
            .describe('Catalog tags. Lists within the list are joined.'),
          repo: z
            .object({ owner: z.string().optional(), name: z.string().optional() })
            .optional()
            .describe(
              "Where to create the repository. Rigger's organisation and the resource's name by default.",
            ),
          ttl: z.string().optional().describe('Destroy the resource after this long, such as 72h.'),
        }),
      output: {
        runId: z => z.string().describe('The run, for rigger:follow.'),
        runUrl: z => z.string().describe("The run's page."),
        resourceId: z => z.string().describe("The resource's id."),
        name: z => z.string().describe('The name as Rigger stores it.'),
        pullRequestUrl: z =>
          z
            .string()
            .optional()
            .describe('For a review-only owner, the pull request that applies the change.'),
      },
    },

    async handler(ctx) {
      const request = requestFrom(ctx.input);
      const client = rigger.as(await ctx.getInitiatorCredentials());

      if (ctx.isDryRun) {
        const { name } = await client.validate(request);
        ctx.logger.info(`Rigger would accept this request for ${name}.`);
        ctx.output('name', name);
        ctx.output('runId', 'dry-run');
        return;
      }

      // The checkpoint covers a repeat of the step; the idempotency key covers a crash before the
      // checkpoint is saved. Under `each`, one step sends several requests.
      const key = [ctx.task.id, ctx.step?.id, encodeURIComponent(request.name)].join('/');
      const accepted = await ctx.checkpoint({
        key: `request.${request.name}`,
        async fn() {
          const { resource, run, pull_request_url } = await patiently(ctx, () =>
            client.submit(request, key),
          );
          return {
            runId: run.id,
            resourceId: resource.id,
            name: resource.name,
            pullRequestUrl: pull_request_url,
          };
        },
      });
      if (ctx.signal?.aborted) await cancelRun(rigger, accepted.runId, ctx.logger);

      const runUrl = rigger.runUrl(accepted.runId);
      ctx.logger.info(`Rigger accepted the request for ${accepted.name}: ${runUrl}`);
      ctx.output('runId', accepted.runId);
      ctx.output('runUrl', runUrl);
      ctx.output('resourceId', accepted.resourceId);
      ctx.output('name', accepted.name);
      if (accepted.pullRequestUrl) ctx.output('pullRequestUrl', accepted.pullRequestUrl);
    },
  });
}
