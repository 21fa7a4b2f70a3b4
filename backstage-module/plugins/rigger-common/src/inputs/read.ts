import { numberOf } from '../json';
import type { Shape } from '../types';
import { emptyOf, hasParts, readAny, type Entry } from './entry';
import { partsOf, present } from './parts';

/** Something that keeps a field from being sent. */
export interface Fault {
  /** The position of each part on the way to the field, as `partsOf` lists them. */
  path: number[];
  message: string;
  /** Nothing wrong was typed. Something is yet to be. */
  missing?: boolean;
}

/** A field's value, which is undefined if it is unset, and what is wrong with it. */
export interface Reading {
  value?: unknown;
  faults: Fault[];
}

const DECIMAL = /^([+-]?)(?=\.?\d)0*(\d*)(?:\.(\d*))?([eE][+-]?\d+)?$/;

const faulty = (message: string): Reading => ({ faults: [{ path: [], message }] });

/** Gives exactly what was entered: no default is added, and nothing empty is dropped. */
export function read(shape: Shape, given: Entry, optional = false): Reading {
  const entry = optional ? given : present(shape, given);
  switch (entry.is) {
    case 'unset':
      return { faults: optional ? [] : [{ path: [], message: 'Needs a value.', missing: true }] };
    case 'kept':
      return { faults: [] };
    case 'null':
      return { value: null, faults: [] };
    case 'text':
      return readText(shape, entry.text);
    default:
      // It was entered for another version of the blueprint.
      if (entry.is !== emptyOf(shape).is) return faulty('Its type has changed. Enter it again.');
      return readParts(shape, entry);
  }
}

function readText(shape: Shape, text: string): Reading {
  if (shape.kind === 'string') return { value: text, faults: [] };
  if (shape.kind === 'number') return readNumber(text.trim());
  if (shape.kind === 'bool') {
    const word = text.trim().toLowerCase();
    if (word !== 'true' && word !== 'false') return faulty('Must be true or false.');
    return { value: word === 'true', faults: [] };
  }
  const { value, broken } = readAny(text);
  if (broken || (hasParts(shape) && typeof value === 'string')) {
    return faulty('This is not valid JSON. Keys and text need double quotes.');
  }
  return { value, faults: [] };
}

function readNumber(text: string): Reading {
  const match = DECIMAL.exec(text);
  if (!match) return faulty('Must be a number, such as 30 or 0.5.');
  // JSON has no +1, 01, .5 or 5.
  const [, sign, whole, fraction, exponent = ''] = match;
  const digits = `${sign.replace('+', '')}${whole || '0'}${fraction ? `.${fraction}` : ''}`;
  return { value: numberOf(digits + exponent), faults: [] };
}

function readParts(shape: Shape, whole: Entry): Reading {
  const faults: Fault[] = [];
  const values = new Map<string, unknown>();
  const keys = new Set<string>();
  partsOf(shape, whole).forEach((part, at) => {
    // Terraform takes two spellings of one accented letter for the same key.
    const key = part.name.normalize();
    if (key === '') faults.push({ path: [at], message: 'Needs a key.', missing: true });
    else if (keys.has(key)) faults.push({ path: [at], message: 'This key is there twice.' });
    keys.add(key);

    const reading = read(part.shape, part.entry, part.optional);
    faults.push(...reading.faults.map(fault => ({ ...fault, path: [at, ...fault.path] })));
    if (reading.value !== undefined) values.set(part.name, reading.value);
  });
  const value = whole.is === 'items' ? [...values.values()] : Object.fromEntries(values);
  return { value, faults };
}
