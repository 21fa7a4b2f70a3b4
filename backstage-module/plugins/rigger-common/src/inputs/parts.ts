import { isRecord, ownValue, sameJson } from '../json';
import type { Shape } from '../types';
import { ANY, emptyOf, entryOf, UNSET, type Entry } from './entry';

/** One item, map entry or attribute. Each of its functions gives the whole as it is afterwards. */
export interface Part {
  /** An attribute's name, a map's key, or an item's number counted from 1. */
  name: string;
  shape: Shape;
  entry: Entry;
  /** It may be left unset, and then has `fallback`. */
  optional?: boolean;
  fallback?: unknown;
  set(entry: Entry): Entry;
  rename?(key: string): Entry;
  remove?(): Entry;
}

const replaced = <T>(list: T[], at: number, item: T) => list.map((x, i) => (i === at ? item : x));
const without = <T>(list: T[], at: number) => list.filter((_, i) => i !== at);

/** The parts of a list, a set, a tuple, a map or an object, in the order in which a form shows them. */
export function partsOf(shape: Shape, whole: Entry): Part[] {
  const { element = ANY } = shape;
  switch (whole.is) {
    case 'items':
      return whole.items.map((entry, at) => ({
        name: String(at + 1),
        shape: shape.items?.[at] ?? element,
        entry,
        set: next => ({ is: 'items', items: replaced(whole.items, at, next) }),
        ...(shape.kind !== 'tuple' && {
          remove: () => ({ is: 'items', items: without(whole.items, at) }),
        }),
      }));
    case 'pairs':
      return whole.pairs.map(({ key, entry }, at) => ({
        name: key,
        shape: element,
        entry,
        set: next => ({ is: 'pairs', pairs: replaced(whole.pairs, at, { key, entry: next }) }),
        rename: next => ({ is: 'pairs', pairs: replaced(whole.pairs, at, { key: next, entry }) }),
        remove: () => ({ is: 'pairs', pairs: without(whole.pairs, at) }),
      }));
    case 'attributes':
      return (shape.attributes ?? []).map(attribute => ({
        name: attribute.name,
        shape: attribute.shape,
        entry: ownValue(whole.attributes, attribute.name) ?? UNSET,
        optional: attribute.optional,
        fallback: attribute.default,
        set: next => ({
          is: 'attributes',
          attributes: { ...whole.attributes, [attribute.name]: next },
        }),
      }));
    default:
      return [];
  }
}

/** An object or a tuple that must be there is there, though none of its parts is set. */
export function present(shape: Shape, entry: Entry): Entry {
  const fixed = shape.kind === 'object' || shape.kind === 'tuple';
  return fixed && entry.is === 'unset' ? emptyOf(shape) : entry;
}

/** Adds a blank item to a list or a set, or a blank entry to a map. */
export function withNewPart(shape: Shape, whole: Entry): Entry {
  const entry = present(shape.element ?? ANY, UNSET);
  if (whole.is === 'items') return { is: 'items', items: [...whole.items, entry] };
  if (whole.is === 'pairs') return { is: 'pairs', pairs: [...whole.pairs, { key: '', entry }] };
  return withNewPart(shape, emptyOf(shape));
}

/**
 * Where editing an unset value begins. Terraform takes a value in place of the whole default, so the
 * default is copied, and changing one part of it keeps the others.
 */
export function opened(shape: Shape, fallback: unknown): Entry {
  // Rigger fills in such a placeholder in a default alone.
  const copyable = fallback !== null && !JSON.stringify(fallback ?? '').includes('${rigger.');
  const entry = entryOf(shape, copyable ? withoutDefaults(shape, fallback) : undefined);
  return entry.is === 'unset' ? emptyOf(shape) : entry;
}

/** Leaves out each attribute that would have the same value if it were not set. */
function withoutDefaults(shape: Shape, value: unknown): unknown {
  const { element = ANY } = shape;
  if (Array.isArray(value)) {
    return value.map((item, at) => withoutDefaults(shape.items?.[at] ?? element, item));
  }
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).flatMap(([key, item]) => {
    const attribute = shape.attributes?.find(({ name }) => name === key);
    if (attribute?.optional && (item === null || sameJson(item, attribute.default))) return [];
    return [[key, withoutDefaults(attribute?.shape ?? element, item)]];
  });
  return Object.fromEntries(entries);
}
