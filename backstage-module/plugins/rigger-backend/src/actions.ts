import type { AuthService, BackstageCredentials } from '@backstage/backend-plugin-api';
import type { ActionsRegistryService } from '@backstage/backend-plugin-api/alpha';
import { ConflictError, InputError, NotAllowedError } from '@backstage/errors';
import {
  riggerChangePermission,
  RiggerClient,
  RiggerError,
  riggerReadPermission,
} from '@rigger/backstage-plugin-common';
import type { z as zod } from 'zod/v3';

interface Options {
  actions: ActionsRegistryService;
  auth: AuthService;
  baseUrl: string;
  /** The portal's address. */
  appUrl?: string;
}

/**
 * Only these fields reach Rigger. None confirms a loss beforehand, as `allow_replace` and `force`
 * do, and none sends a secret anywhere, as `deliver` does.
 */
function requestSchema(z: typeof zod) {
  const text = (description: string) => z.string().optional().describe(description);
  return z
    .object({
      action: z
        .enum(['apply', 'stop', 'start', 'check', 'destroy'])
        .describe('apply creates the resource, or changes what is given and keeps the rest.'),
      name: z.string().describe('The name of the resource.'),
      blueprint: text('The kind of a new resource, from list-blueprints.'),
      owner: text('The group that owns it. Needed for a new resource.'),
      region: text('Needed for a new resource.'),
      environment: text('It is fixed once the resource exists.'),
      inputs: z.record(z.unknown()).optional().describe("The blueprint's inputs."),
      references: z
        .record(z.string())
        .optional()
        .describe('For an input, the RESOURCE.OUTPUT that it takes its value from.'),
      description: text('Shown in the catalog.'),
      ttl: text('Destroy the resource after this long, such as 72h.'),
      preview: z.boolean().optional().describe('Plan it, and wait for the user to confirm.'),
    })
    .strict();
}

/** Backstage shows the words of these errors to the caller, and hides those of any other. */
function explain(error: unknown): never {
  if (!(error instanceof RiggerError) || error.temporary) throw error;
  if (error.problem.status === 403) throw new NotAllowedError(error.message);
  if (error.problem.status === 409) throw new ConflictError(error.message);
  throw new InputError(error.message);
}

/**
 * Registers the actions that Backstage's MCP server offers. Each acts as the user who calls it, and
 * none approves anything or reads a secret. The registry enforces each one's permission.
 */
export function registerActions({ actions, auth, baseUrl, appUrl }: Options) {
  function as(onBehalfOf: BackstageCredentials): RiggerClient {
    if (!auth.isPrincipal(onBehalfOf, 'user')) {
      throw new NotAllowedError("Rigger's actions are for a signed-in user, not for a service.");
    }
    return new RiggerClient({
      baseUrl,
      token: async () =>
        (await auth.getPluginRequestToken({ onBehalfOf, targetPluginId: 'rigger' })).token,
    });
  }
  const reads = {
    visibilityPermission: riggerReadPermission,
    attributes: { readOnly: true, idempotent: true },
  };

  actions.register({
    ...reads,
    name: 'list-resources',
    title: 'List cloud resources',
    description: "Lists Rigger's resources, each with its status, cost, inputs and plain outputs.",
    schema: {
      input: z =>
        z.object({
          q: z.string().optional().describe('Text to search for.'),
          owner: z.string().optional(),
          environment: z.string().optional(),
          blueprint: z.string().optional(),
          cursor: z.string().optional().describe('The next_cursor of the page before.'),
        }),
      output: z => z.object({ items: z.array(z.unknown()), next_cursor: z.string().optional() }),
    },
    async action({ input, credentials }) {
      const page = as(credentials).listResources({ ...input, limit: 20 });
      return { output: await page.catch(explain) };
    },
  });

  actions.register({
    ...reads,
    name: 'list-blueprints',
    title: 'List blueprints',
    description: 'Lists the kinds of resource that can be requested, each with its inputs.',
    schema: { input: z => z.object({}), output: z => z.object({ items: z.array(z.unknown()) }) },
    async action({ credentials }) {
      return { output: await as(credentials).listBlueprints().catch(explain) };
    },
  });

  actions.register({
    ...reads,
    name: 'forecast',
    title: 'Forecast a request',
    description:
      'Says what a request would change and cost, whom it would wait for, and any reason to refuse it. It changes nothing.',
    schema: { input: requestSchema, output: z => z.object({ forecast: z.unknown() }) },
    async action({ input, credentials }) {
      return { output: { forecast: await as(credentials).forecast(input).catch(explain) } };
    },
  });

  actions.register({
    name: 'request',
    title: 'Request a change',
    description:
      "Starts a run that creates, changes or destroys a resource, within the user's guardrails. If it must be confirmed or reviewed, a person does that on the run's page.",
    visibilityPermission: riggerChangePermission,
    attributes: { destructive: true },
    schema: {
      input: requestSchema,
      output: z =>
        z.object({
          name: z.string(),
          run_id: z.string(),
          status: z.string(),
          url: z.string().optional().describe("The run's page."),
          pull_request_url: z.string().optional().describe('Its merge applies the change.'),
          warnings: z.array(z.string()),
        }),
    },
    async action({ input, credentials }) {
      const accepted = await as(credentials).submit(input).catch(explain);
      const { resource, run, pull_request_url, warnings = [] } = accepted;
      return {
        output: {
          name: resource.name,
          run_id: run.id,
          status: run.status,
          url: appUrl && `${appUrl.replace(/\/$/, '')}/rigger/runs/${run.id}`,
          pull_request_url,
          warnings: warnings.map(({ message }) => message),
        },
      };
    },
  });
}
