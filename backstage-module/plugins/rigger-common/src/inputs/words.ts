import { isRecord, ownValue } from '../json';
import type { Shape, Variable } from '../types';
import { changesOf, isSecret, type Draft, type Inputs, type LoadedInputs } from './draft';

const MOST_CHARACTERS = 200;

const ACRONYMS = new Set(
  `acl ami api arn az cidr cpu db dns ebs ec2 fifo gb http https iam id iops ip json kms mb nat
   s3 sns sql sqs ssh ssl tcp tls ttl udp uri url vpc`.split(/\s+/),
);

function spelt(word: string): string {
  if (ACRONYMS.has(word)) return word.toUpperCase();
  const singular = word.replace(/s$/, '');
  return ACRONYMS.has(singular) ? `${singular.toUpperCase()}s` : word.replace(/^ipv/, 'IPv');
}

/** An input's or an attribute's label, such as "Subnet IDs" for `subnet_ids`. */
export function titleOf({ name, title }: Pick<Variable, 'name' | 'title'>): string {
  const words = name.split(/[_-]+/).filter(Boolean).map(spelt).join(' ') || name;
  return title || words[0].toUpperCase() + words.slice(1);
}

/** A type in a few words, such as "list of objects". */
export function typeInWords({ kind, element }: Shape): string {
  if (kind === 'any') return 'any type';
  if (!element || element.kind === 'any') return kind;
  return `${kind} of ${element.kind}s`;
}

/** A value on one line. Text has quotes where it could be taken for something else. */
export function valueInWords(value: unknown): string {
  if (value === undefined) return 'not set';
  const text = written(value, true);
  return text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS)}…` : text;
}

function written(value: unknown, outermost = false): string {
  if (typeof value === 'string' && /^[^\s",]([^\n\r",]*[^\s",])?$/.test(value)) return value;
  if (Array.isArray(value)) {
    const items = value.map(item => written(item)).join(', ');
    return outermost && items ? items : `[${items}]`;
  }
  if (!isRecord(value)) return JSON.stringify(value);
  const pairs = Object.keys(value).map(key => `${key} = ${written(value[key])}`);
  return outermost && pairs.length > 0 ? pairs.join(', ') : `{${pairs.join(', ')}}`;
}

/** A default as a person reads it, with `<name>` for what Rigger fills in. Null is no default. */
export function defaultInWords(fallback: unknown): string | undefined {
  if (fallback === undefined || fallback === null) return undefined;
  const set = JSON.stringify(fallback);
  if (['""', '[]', '{}'].includes(set)) return 'empty';
  return valueInWords(fallback).replace(/\$\{rigger\.(\w+)\}/g, '<$1>');
}

/** One line for each input that the draft changes. It never holds a secret. */
export function describeChanges(blueprint: Inputs, loaded: LoadedInputs, draft: Draft): string[] {
  const { inputs, references } = changesOf(blueprint, loaded, draft);
  return blueprint.variables.flatMap(variable => {
    const { name } = variable;
    const title = titleOf(variable);
    const reference = ownValue(references, name);
    if (!reference && !Object.hasOwn(inputs, name)) return [];
    const value = ownValue(inputs, name) ?? undefined;
    if (isSecret(variable, loaded) && !reference) {
      return `${title}: ${value === undefined ? 'removed' : 'hidden'}`;
    }

    const fallback = defaultInWords(variable.default);
    const side = (given: unknown, source?: string) => {
      if (source) return `from ${source}`;
      return given === undefined && fallback ? `${fallback} (default)` : valueInWords(given);
    };
    const after = side(value, reference);
    if (!loaded.inputs) return `${title}: ${after}`;
    const before = side(ownValue(loaded.inputs, name), ownValue(loaded.references, name));
    return `${title}: ${before} → ${after}`;
  });
}
