import { isRecord, ownValue, parseJson } from '../json';
import type { Shape } from '../types';

/**
 * What a field holds. It is plain JSON in which each number is text, so that it can be stored and
 * passed through a template. A list, a map or an object that holds `text` is being written as JSON.
 */
export type Entry =
  | { is: 'unset' }
  | { is: 'null' }
  /** A secret that is set, and that Rigger never shows again. */
  | { is: 'kept' }
  | { is: 'text'; text: string }
  | { is: 'items'; items: Entry[] }
  | { is: 'pairs'; pairs: { key: string; entry: Entry }[] }
  | { is: 'attributes'; attributes: Record<string, Entry> };

export const UNSET: Entry = { is: 'unset' };
export const NULL: Entry = { is: 'null' };
export const KEPT: Entry = { is: 'kept' };
export const ANY: Shape = { kind: 'any' };

/** Whether a type has parts, and not one text. */
export function hasParts({ kind }: Shape): boolean {
  return !['string', 'number', 'bool', 'any'].includes(kind);
}

/** The empty text, list or map, which is a value. An object's and a tuple's parts are all unset. */
export function emptyOf(shape: Shape): Entry {
  switch (shape.kind) {
    case 'list':
    case 'set':
      return { is: 'items', items: [] };
    case 'tuple':
      return { is: 'items', items: (shape.items ?? []).map(() => UNSET) };
    case 'map':
      return { is: 'pairs', pairs: [] };
    case 'object':
      return { is: 'attributes', attributes: {} };
    default:
      return { is: 'text', text: '' };
  }
}

/** What a box holds after typing. Emptying it unsets it. */
export function typedInto(before: Entry, text: string): Entry {
  if (text === '') return UNSET;
  // A browser reports each line end as LF, which must not rewrite the lines that nobody touched.
  const crlf =
    before.is === 'text' && before.text.includes('\r\n') && !/(?<!\r)\n/.test(before.text);
  return { is: 'text', text: crlf ? text.replace(/\r?\n/g, '\r\n') : text };
}

/** Reads text of no fixed type: as JSON where it is that, and otherwise as itself. */
export function readAny(text: string): { value?: unknown; broken?: boolean } {
  try {
    return { value: parseJson(text) };
  } catch {
    return /^\s*["[{]/.test(text) ? { broken: true } : { value: text };
  }
}

/** The text that {@link readAny} reads as the value. */
export function writeAny(value: unknown): string {
  const bare = typeof value === 'string' && /^\S(.*\S)?$/.test(value);
  if (bare && readAny(value).value === value) return value;
  const line = JSON.stringify(value);
  return line.length > 60 ? JSON.stringify(value, null, 2) : line;
}

/** Puts a value into its fields. One that does not fit the type is shown as JSON, so none is lost. */
export function entryOf(shape: Shape, value: unknown): Entry {
  if (value === undefined) return UNSET;
  if (value === null) return NULL;
  if (shape.kind === 'any' || hasParts(shape)) {
    return partsFrom(shape, value) ?? { is: 'text', text: writeAny(value) };
  }
  return { is: 'text', text: typeof value === 'string' ? value : JSON.stringify(value) };
}

function partsFrom(shape: Shape, value: unknown): Entry | undefined {
  const { kind, element = ANY } = shape;
  if (Array.isArray(value)) {
    const fits = kind === 'tuple' && (shape.items ?? []).length === value.length;
    if (!fits && kind !== 'list' && kind !== 'set') return undefined;
    const items = value.map((item, at) => entryOf(shape.items?.[at] ?? element, item));
    return { is: 'items', items };
  }
  if (!isRecord(value)) return undefined;
  if (kind === 'map') {
    const pairs = Object.keys(value).map(key => ({ key, entry: entryOf(element, value[key]) }));
    return { is: 'pairs', pairs };
  }
  const known = (shape.attributes ?? []).filter(({ name }) => Object.hasOwn(value, name));
  if (kind !== 'object' || known.length < Object.keys(value).length) return undefined;
  const entries = known.map(({ name, shape: own }) => [name, entryOf(own, ownValue(value, name))]);
  return { is: 'attributes', attributes: Object.fromEntries(entries) };
}
