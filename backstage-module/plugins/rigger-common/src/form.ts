import type { RiggerClient } from './RiggerClient';
import type { Request, Resource } from './types';

/** The part of a request that a form's fields fill in. */
export interface FormValues {
  region?: string;
  owner?: string;
  environment?: string;
  component?: string;
  system?: string;
  deliver?: { vault_path?: string };
  inputs?: Record<string, unknown>;
  /** For an input, the `RESOURCE.OUTPUT` that it takes its value from. */
  references?: Record<string, string | undefined>;
  description?: string;
  tags?: (string | string[] | null | undefined)[];
  repo?: { owner?: string; name?: string };
  ttl?: string;
}

/** What a form showed of an existing resource before the person changed anything. */
export interface LoadedValues extends FormValues {
  id?: string;
  name?: string;
  /** There was nothing to load, and the last page promised a new resource. */
  free?: boolean;
}

/** The input of `rigger:request`: a request as a form leaves it, with blanks and defaults. */
export interface Form extends FormValues {
  action: string;
  name: string;
  blueprint?: string;
  loaded?: LoadedValues;
}

/** These act on a resource as it is, whatever the rest of the form holds. */
const NAME_ONLY = new Set(['destroy', 'stop', 'start', 'check', 'release']);

/** The inputs that decide how a destroy goes. Terraform reads them from the last apply. */
export const DESTROY_INPUTS = ['force_destroy', 'force_delete'];

/** Whether the form asks for a destroy, however that is spelt. */
export function isDestroy({ action }: Pick<Form, 'action'>): boolean {
  return action.trim().toLowerCase() === 'destroy';
}

/**
 * Builds the request. Rigger keeps the value of whatever is left out, so blanks are left out, and so
 * is all that is still as it was loaded. A blank in place of a loaded value removes that value.
 */
export function requestFrom(form: Form): Request {
  const { action, name, blueprint, loaded = {} } = form;
  // With the blueprint named, Rigger refuses a resource of another kind.
  const subject = { action, name, ...filledIn({ blueprint }) };
  if (NAME_ONLY.has(action.trim().toLowerCase())) return subject;

  const { region, owner, environment, description, component, system, ttl } = form;
  const tags = tagsOf(form);
  const inputs = form.loaded ? changes(form.inputs, loaded.inputs, null) : filledIn(form.inputs);
  const references = changes(form.references, loaded.references, '');
  for (const [input, source] of Object.entries({ ...form.references, ...references })) {
    // An input follows its reference, and keeps the value on the screen when that ends.
    if (!isBlank(source)) delete inputs[input];
    else if (input in references)
      inputs[input] = isBlank(form.inputs?.[input]) ? null : form.inputs?.[input];
  }
  const repo = changes(form.repo, loaded.repo);
  const deliver = changes(form.deliver, loaded.deliver, '');
  return {
    ...subject,
    ...changes({ region, owner, environment, ttl }, loaded),
    ...changes(
      { description, component, system },
      { description: loaded.description, component: loaded.component, system: loaded.system },
      '',
    ),
    ...changes({ tags }, { tags: tagsOf(loaded) }, []),
    ...filledIn({ inputs, references: references as Request['references'], repo }),
    ...('vault_path' in deliver && { deliver }),
  };
}

/** How a destroy will go. */
export interface DestroySettings {
  /** The inputs to apply before it, so that it goes as the form says. */
  first?: Record<string, unknown>;
  /** Whether it deletes what the object holds. Absent if the blueprint offers no such choice. */
  forced?: boolean;
}

/** Holds a form's answers against a resource's inputs and its blueprint's defaults. */
export async function destroySettings(
  rigger: Pick<RiggerClient, 'listBlueprints'>,
  form: Form,
  resource: Pick<Resource, 'blueprint' | 'inputs' | 'applied'>,
): Promise<DestroySettings> {
  const { items } = await rigger.listBlueprints();
  const variables = items.find(({ name }) => name === resource.blueprint)?.variables ?? [];
  const asked = { ...changes(form.inputs, form.loaded?.inputs, null), ...filledIn(form.inputs) };
  const settings: DestroySettings = {};
  for (const { name, default: byDefault } of variables) {
    if (!DESTROY_INPUTS.includes(name)) continue;
    const present = resource.inputs[name] ?? byDefault;
    const chosen = name in asked ? (asked[name] ?? byDefault) : present;
    // An apply would go on with a create that failed, only to force the deletion of nothing.
    const wanted = chosen === true && !resource.applied ? present : chosen;
    if (!isSame(wanted, present)) settings.first = { ...settings.first, [name]: asked[name] };
    settings.forced ||= wanted === true;
  }
  return settings;
}

function tagsOf({ tags }: FormValues): string[] {
  return [...new Set(tags?.flat())].filter((tag): tag is string => Boolean(tag?.trim()));
}

// Null stays: it is how a template removes an input.
function filledIn<T extends object>(values?: T): Partial<T> {
  const given = ([, value]: [string, unknown]) =>
    typeof value === 'object' ? value === null || Object.keys(value).length > 0 : !isBlank(value);
  return Object.fromEntries(Object.entries(values ?? {}).filter(given)) as Partial<T>;
}

/** The values that differ from before. One that became blank is `removal`, if there is such a thing. */
function changes(
  after: object = {},
  before: object = {},
  removal?: unknown,
): Record<string, unknown> {
  const [now, then] = [after, before].map(values => new Map(Object.entries(values)));
  const changed: [string, unknown][] = [];
  for (const key of new Set([...now.keys(), ...then.keys()])) {
    const value = now.get(key);
    if (isSame(value, then.get(key))) continue;
    const sent = isBlank(value) ? removal : value;
    if (sent !== undefined) changed.push([key, sent]);
  }
  return Object.fromEntries(changed);
}

/** Whether a field holds no answer. False and 0 are answers. */
export function isBlank(value: unknown): boolean {
  return typeof value === 'string' ? value.trim() === '' : essence(value) === undefined;
}

/** Whether two answers mean the same, whatever the order of their keys. */
export function isSame(a: unknown, b: unknown): boolean {
  if (isBlank(a) || isBlank(b)) return isBlank(a) && isBlank(b);
  return JSON.stringify(essence(a)) === JSON.stringify(essence(b));
}

// A form fills every list and object that it shows with an empty one, at any depth.
function essence(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value ?? undefined;
  if (Array.isArray(value)) return value.length ? value.map(essence) : undefined;
  const entries = Object.entries(value)
    .map(([key, item]) => [key, essence(item)] as const)
    .filter(([, item]) => item !== undefined)
    .sort(([a], [b]) => (a < b ? -1 : 1));
  return entries.length ? Object.fromEntries(entries) : undefined;
}
