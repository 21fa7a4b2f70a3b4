import { createTemplateAction } from '@backstage/plugin-scaffolder-node';
import type { JsonObject } from '@backstage/types';
import {
  isDestroy,
  requestFrom,
  riggerChangePermission,
  RiggerError,
  riggerReadPermission,
  withoutFillers,
  type Form,
} from '@rigger/backstage-plugin-common';
import type { Context } from './attempts';
import { patiently, type Connection } from './connection';
import { cancelRun } from './outcome';
import { plainly } from './plainly';
import { hasHalfTheTags, mismatchOf, withPresentTags } from './present';
import { examples } from './request.examples';

/** Creates `rigger:request`. However often the step runs, it asks for each thing once. */
export function createRequestAction(rigger: Connection) {
  const action = createTemplateAction({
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
              'apply, destroy, stop, start, check, plan or release. Only apply and plan read all of the rest.',
            ),
          name: z.string().describe('The name of the resource.'),
          region: z.string().optional().describe('The region. Needed for a new resource.'),
          owner: z.string().optional().describe('A group or user. Needed for a new resource.'),
          environment: z
            .string()
            .optional()
            .describe("One of Rigger's environments. It is fixed once the resource exists."),
          component: z.string().optional().describe('The Component that uses the resource.'),
          system: z.string().optional().describe('The System that it is part of.'),
          deliver: z
            .object({ vault_path: z.string().optional() })
            .optional()
            .describe("Keep the outputs in Vault, at this path in the owner's folder."),
          blueprint: z
            .string()
            .optional()
            .describe('aws-ec2 by default for a new resource. One of another kind is refused.'),
          inputs: z
            .record(z.unknown())
            .optional()
            .describe(
              "The blueprint's inputs. A blank keeps its value, and null removes it. A destroy takes only force_destroy or force_delete, for its run alone.",
            ),
          references: z
            .record(z.string().optional())
            .optional()
            .describe('For an input, the RESOURCE.OUTPUT that it takes its value from.'),
          exact: z
            .array(z.string().nullish())
            .optional()
            .describe(
              'JSON texts such as {"inputs": {…}, "references": {…}}. They are sent as they stand, with every digit and every empty value.',
            ),
          description: z
            .string()
            .optional()
            .describe('Shown in the catalog and on the repository.'),
          tags: z
            .array(z.union([z.string(), z.array(z.string())]).nullish())
            .optional()
            .describe(
              'Catalog tags. Lists within the list are joined. Of [main tag, further tags], a blank half keeps its value.',
            ),
          repo: z
            .object({ owner: z.string().optional(), name: z.string().optional() })
            .optional()
            .describe(
              "Where to create the repository. Rigger's organisation and the resource's name by default.",
            ),
          ttl: z.string().optional().describe('Destroy the resource after this long, such as 72h.'),
          loaded: z
            .record(z.unknown())
            .optional()
            .describe(
              'The values that RiggerForm loaded. Only what differs from them is sent, and a blank removes one.',
            ),
          verify: z
            .boolean()
            .optional()
            .describe("Refuse a destroy whose owner or region is not the resource's."),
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
      const accepted = await send(rigger, ctx, ctx.input).catch(error => {
        throw explained(rigger, error, ctx);
      });
      if (ctx.isDryRun) {
        ctx.logger.info(`Rigger would accept this request for ${accepted.name}.`);
        ctx.output('name', accepted.name);
        ctx.output('runId', accepted.runId);
        return;
      }
      if (ctx.signal?.aborted) throw new Error(await cancelRun(rigger, accepted.runId, ctx.logger));

      const runUrl = rigger.runUrl(accepted.runId);
      ctx.logger.info(`Rigger accepted the request for ${accepted.name}: ${runUrl}`);
      ctx.output('runId', accepted.runId);
      ctx.output('runUrl', runUrl);
      ctx.output('resourceId', accepted.resourceId);
      ctx.output('name', accepted.name);
      if (accepted.pullRequestUrl) ctx.output('pullRequestUrl', accepted.pullRequestUrl);
    },
  });
  return { ...action, handler: plainly(action.handler) };
}

type Accepted = { runId: string; resourceId: string; name: string; pullRequestUrl?: string };

async function send(
  rigger: Connection,
  ctx: Context,
  given: Form & { verify?: boolean },
): Promise<Accepted> {
  const initiator = await ctx.getInitiatorCredentials();
  const client = rigger.as(initiator);
  // The checkpoints cover a repeat of the step; the idempotency key covers a crash before one is
  // saved. Under `each`, one step sends several requests.
  const key = [ctx.task.id, ctx.step?.id, encodeURIComponent(given.name)].join('/');
  const once = <T extends JsonObject>(what: string, call: () => Promise<T>) =>
    ctx.isDryRun
      ? call()
      : ctx.checkpoint({ key: `${what}.${given.name}`, fn: () => patiently(ctx, call) });

  let form: Form = given;
  const destroying = isDestroy(form);
  const verify = destroying && given.verify;
  const halfTheTags = !destroying && hasHalfTheTags(form);
  if (form.loaded?.id || form.loaded?.free || verify || halfTheTags) {
    // Looked at once: by the time of a repeat, the request may have changed the resource.
    const found = await once('present', async () => {
      await rigger.authorize(initiator, riggerReadPermission);
      const resource = await client.findResource(form.name);
      const mismatch = mismatchOf({ ...form, verify }, resource);
      if (mismatch) throw new RiggerError({ status: 409, code: 'conflict', detail: mismatch });
      return { tags: resource?.tags ?? [] };
    });
    if (halfTheTags) form = withPresentTags(form, found.tags);
  }

  const request = requestFrom(await patiently(ctx, () => withoutFillers(client, form)));
  if (ctx.isDryRun) {
    await rigger.authorize(initiator, riggerReadPermission);
    const { id, name } = await client.validate(request);
    return { runId: 'dry-run', resourceId: id, name };
  }
  return once('request', async (): Promise<Accepted> => {
    await rigger.authorize(initiator, riggerChangePermission);
    const answer = await client.submit(request, key);
    for (const { message, hint } of answer.warnings ?? [])
      ctx.logger.warn(`${message} ${hint ?? ''}`);
    const { resource, run, pull_request_url: pullRequestUrl } = answer;
    return { runId: run.id, resourceId: resource.id, name: resource.name, pullRequestUrl };
  });
}

/** Adds to a call's failure what became of the request, and what to do next. */
function explained(rigger: Connection, error: unknown, { signal }: Context): unknown {
  const unsure = 'Retry finds out whether the request arrived, and never sends it twice.';
  if (!(error instanceof RiggerError)) {
    const aborted = signal?.aborted && (error as Error).name === 'AbortError';
    return aborted ? new Error(`The task was cancelled while Rigger was away. ${unsure}`) : error;
  }
  const next = error.temporary
    ? unsure
    : 'The request was refused, and changed nothing. Start Over reopens the form with your answers.';
  const { run_id: obstacle } = error.problem;
  const link = obstacle ? ` See ${rigger.runUrl(obstacle)}` : '';
  return new Error(`${error.message}${link} \n${next}`);
}
