import {
  DESTROY_INPUTS,
  isBlank,
  isDestroy,
  isSame,
  marksOf,
  type Form,
  type FormValues,
  type LoadedValues,
  type Resource,
} from '@rigger/backstage-plugin-common';

/** A template's parameters, as the person has filled them in so far. */
export type Answers = Record<string, unknown> & { rigger_loaded?: LoadedValues };

/** One parameter, and the place in a request that it fills. */
export interface Field {
  parameter: string;
  /** Such as `region`, `repo.name`, `inputs.disk_size_gb`, `tags`, `tags.first` or `tags.rest`. */
  path: string;
  title: string;
  /** The JSON Schema type. */
  type?: unknown;
  default?: unknown;
  /** The form keeps its value among the task's secrets, and Rigger never shows it again. */
  secret?: boolean;
  /** Its page, counted from 0, in a form that has several. */
  page?: number;
}

/** Ties a template's form to Rigger's requests. The parameters `name` and `action` need no field. */
export interface Mapping {
  blueprint?: string;
  fields: Field[];
}

export function textOf(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

export function nameOf(answers: Answers): string {
  return textOf(answers.name).trim().toLowerCase();
}

export function destroys(answers: Answers): boolean {
  return isDestroy({ action: textOf(answers.action) });
}

/** The input that a field sets, if it sets one. */
export function inputOf({ path }: Field): string | undefined {
  return /^inputs\.(.+)/.exec(path)?.[1];
}

/** Whether the request reads the field. */
export function isUsed(field: Field, answers: Answers): boolean {
  return (
    !destroys(answers) ||
    ['owner', 'region'].includes(field.path) ||
    DESTROY_INPUTS.includes(inputOf(field) ?? '')
  );
}

/** Whether the field's input is taken from another resource, so that its own value means nothing. */
export function isPicked({ fields }: Mapping, field: Field, answers: Answers): boolean {
  const picker = fields.find(({ path }) => path === `references.${inputOf(field)}`);
  return !!picker && !isBlank(answers[picker.parameter]);
}

/** Whether the form shows the field, and the request takes its value. */
export function isAsked(mapping: Mapping, field: Field, answers: Answers): boolean {
  return isUsed(field, answers) && !isPicked(mapping, field, answers);
}

/** Whether the request cannot change what the field shows of the resource. */
export function isFixed({ path }: Field, answers: Answers, resource: Resource): boolean {
  if (path === 'owner') return destroys(answers);
  if (path === 'region' || path === 'environment') return true;
  return path.startsWith('repo.') && resource.repo_url !== '';
}

/** The field that a problem blames, such as the one of `inputs.tags` for `inputs.tags["a"]`. */
export function fieldFor({ fields }: Mapping, blamed = '', message = '', answers: Answers = {}) {
  const within = (inner: string, outer: string) =>
    inner.startsWith(outer) && /^($|[.[])/.test(inner.slice(outer.length));
  const matching = fields.filter(({ path }) => within(blamed, path) || within(path, blamed));
  // Several fields share the tags and the repository, and a message quotes the value at fault.
  const values = ({ parameter }: Field) => [answers[parameter]].flat().filter(v => !isBlank(v));
  return (
    matching.find(field => values(field).some(value => message.includes(`"${value}"`))) ??
    matching.findLast(field => values(field).length > 0) ??
    matching.at(-1)
  );
}

/** What the template's step will hand to `rigger:request`. */
export function formFrom(
  mapping: Mapping,
  answers: Answers,
  secrets: Answers,
  exact: string[],
): Form {
  return {
    exact,
    ...valuesFrom(mapping, ({ secret, parameter }) => (secret ? secrets : answers)[parameter]),
    action: textOf(answers.action) || 'apply',
    name: textOf(answers.name),
    blueprint: mapping.blueprint,
    loaded: answers.rigger_loaded?.id ? answers.rigger_loaded : {},
  };
}

function valuesFrom({ fields }: Mapping, valueOf: (field: Field) => unknown): FormValues {
  const values: Record<string, unknown> = {};
  const tags: unknown[] = [];
  for (const field of fields) {
    const [head, key] = field.path.split('.');
    const value = valueOf(field);
    if (value === undefined) continue;
    if (field.path === 'tags.first') tags.unshift(value);
    else if (head === 'tags') tags.push(value);
    else values[head] = key ? { ...(values[head] as object), [key]: value } : value;
  }
  return { ...values, tags: tags.flat() as string[] };
}

/** The value at a field's place in a resource, or in what was loaded of one. */
export function valueAt(source: LoadedValues, { path, type }: Field): unknown {
  // A lifetime counts from when it is asked for, so an existing expiry is no answer to it.
  if (path === 'ttl') return undefined;
  if (path === 'tags.first') return source.tags?.[0];
  if (path === 'tags.rest') return source.tags?.slice(1);
  const found = path
    .split('.')
    .reduce<unknown>((inner, key) => (inner as Answers | undefined)?.[key], source);
  if (isBlank(found)) return undefined;
  // A text field holds any other kind of value as JSON.
  if (type === 'string' && typeof found !== 'string') return JSON.stringify(found);
  // No schema admits the null of an attribute that is not set.
  return JSON.parse(JSON.stringify(found, (_, value) => value ?? undefined));
}

/** Fills in a resource's values, apart from those that the person has chosen for it. */
export function load(mapping: Mapping, answers: Answers, resource: Resource, chosen: Set<string>) {
  const before = answers.rigger_loaded;
  const next: Answers = { ...answers };
  for (const field of mapping.fields) {
    const answer = answers[field.parameter];
    const own = before?.id ? !isSame(answer, valueAt(before, field)) : chosen.has(field.parameter);
    if (field.secret || (own && !isFixed(field, answers, resource))) continue;
    next[field.parameter] = valueAt(resource, field);
  }
  const { id, name, revision, blueprint_digest, expires_at } = resource;
  // After Start Over, the lifetime has had its effect. Asking for it again would move the expiry.
  const spent = (before?.id || before?.free) && before.expires_at !== expires_at;
  const lifetime = mapping.fields.find(({ path }) => path === 'ttl');
  if (spent && lifetime) next[lifetime.parameter] = undefined;
  const values = valuesFrom(mapping, field => valueAt(resource, field));
  const marks = marksOf(resource);
  next.rigger_loaded = { ...values, id, name, revision, marks, blueprint_digest, expires_at };
  return next;
}

/** Takes a resource's values out again, in favour of earlier answers or the defaults. */
export function unload({ fields }: Mapping, answers: Answers, earlier?: Answers): Answers {
  const restored = fields
    .filter(field => !field.secret)
    .map(field => [field.parameter, earlier?.[field.parameter] ?? field.default]);
  return { ...answers, ...Object.fromEntries(restored), rigger_loaded: {} };
}
