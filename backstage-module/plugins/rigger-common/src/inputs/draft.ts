import { ownValue, sameJson } from '../json';
import type { BlueprintInfo, Shape, Variable } from '../types';
import { ANY, entryOf, KEPT, UNSET, type Entry } from './entry';
import { read, type Fault, type Reading } from './read';

/** The inputs of one version of a blueprint. */
export type Inputs = Pick<BlueprintInfo, 'variables'>;

/** What is in force. A resource is one, and `{}` stands for something new. */
export interface LoadedInputs {
  inputs?: Record<string, unknown> | null;
  references?: Record<string, string>;
  sensitive_inputs?: string[] | null;
}

/** One input as the form shows it. While it has a reference, its entry means nothing. */
export interface Answer {
  entry: Entry;
  /** `RESOURCE.OUTPUT`. */
  reference?: string;
  /** A secret was entered and is gone. It counts as neither kept nor unset until it is answered. */
  lost?: boolean;
}

/**
 * The inputs that the person has touched, by name. Every draft begins as `{}`, and an input that is
 * not in it keeps its value.
 */
export type Draft = Record<string, Answer>;

export interface InputProblem extends Fault {
  input: string;
}

/** The part of a request that sets inputs. Null unsets an input, and `''` ends a reference. */
export interface InputChanges {
  inputs: Record<string, unknown>;
  references: Record<string, string>;
}

/** A variable's type. A Rigger that gives none judges whatever is written as JSON. */
export function shapeOf(variable: Variable): Shape {
  return variable.shape ?? ANY;
}

/** A resource keeps its secrets, even on a version that does not mark them. */
export function isSecret({ name, sensitive }: Variable, loaded: LoadedInputs): boolean {
  return sensitive || Boolean(loaded.sensitive_inputs?.includes(name));
}

/** What the form shows of an input. */
export function answerOf(variable: Variable, loaded: LoadedInputs, draft: Draft = {}): Answer {
  const { name } = variable;
  const touched = ownValue(draft, name);
  if (touched) return touched;
  const kept = loaded.sensitive_inputs?.includes(name);
  return {
    entry: kept ? KEPT : entryOf(shapeOf(variable), ownValue(loaded.inputs, name)),
    reference: ownValue(loaded.references, name),
  };
}

function readInput(variable: Variable, entry: Entry): Reading {
  const reading = read(shapeOf(variable), entry, !variable.required);
  if (reading.value !== null || entry.is === 'null') return reading;
  // In a request, null unsets an input.
  const message = 'Leave this empty for no value, or write "null" in quotes for the text.';
  return { faults: [{ path: [], message }] };
}

export const LOST_SECRET = 'Enter this secret again. What you entered before was not stored.';

/** What keeps the draft from being sent. Rigger judges the rest, such as a module's validations. */
export function problemsOf(blueprint: Inputs, loaded: LoadedInputs, draft: Draft): InputProblem[] {
  return blueprint.variables.flatMap(variable => {
    const { entry, reference, lost } = answerOf(variable, loaded, draft);
    if (lost) return { input: variable.name, path: [], message: LOST_SECRET };
    if (reference) return [];
    if (reference === '') {
      return { input: variable.name, path: [], message: 'Name an output.', missing: true };
    }
    return readInput(variable, entry).faults.map(fault => ({ ...fault, input: variable.name }));
  });
}

/** The inputs that are set, and that this version does not have. */
export function droppedInputs({ variables }: Inputs, loaded: LoadedInputs): string[] {
  const set = Object.keys({ ...loaded.inputs, ...loaded.references });
  const names = new Set([...set, ...(loaded.sensitive_inputs ?? [])]);
  return [...names].filter(name => !variables.some(variable => variable.name === name));
}

/** What a request must say to turn what is loaded into the draft. It leaves out an input with a problem. */
export function changesOf(blueprint: Inputs, loaded: LoadedInputs, draft: Draft): InputChanges {
  const inputs = new Map<string, unknown>();
  const references = new Map<string, string>();
  for (const variable of blueprint.variables) {
    const { name } = variable;
    const before = answerOf(variable, loaded);
    const { entry, reference = '', lost } = answerOf(variable, loaded, draft);
    if (lost) continue;
    const moved = reference !== (before.reference ?? '');
    if (moved) references.set(name, reference);
    if (reference || entry.is === 'kept') continue;

    const { value, faults } = readInput(variable, entry);
    if (faults.length > 0) continue;
    // A required object is sent though none of its attributes is set.
    const untouched = entry.is !== 'unset' && sameJson(entry, before.entry);
    const same = before.entry.is !== 'kept' && sameJson(value, ownValue(loaded.inputs, name));
    // An input whose reference ends keeps the value on the screen.
    if (moved || !(same || untouched)) inputs.set(name, value ?? null);
  }
  return { inputs: Object.fromEntries(inputs), references: Object.fromEntries(references) };
}

/** What may be stored of a secret's answer: everything, unless that holds a value. */
function traceOf(answer: Answer): Answer {
  if (answer.reference !== undefined) return { entry: UNSET, reference: answer.reference };
  return ['unset', 'kept'].includes(answer.entry.is) ? answer : { entry: UNSET, lost: true };
}

/**
 * Separates what may be stored with a scaffolder's task from what must travel as its secret. The
 * secret part lies over the open one, which by itself says that a secret is missing.
 */
export function splitDraft(blueprint: Inputs, loaded: LoadedInputs, draft: Draft) {
  const secrets = blueprint.variables.filter(variable => isSecret(variable, loaded));
  const isOpen = ([name]: [string, Answer]) => !secrets.some(secret => secret.name === name);
  const answers = Object.entries(draft);
  return {
    open: Object.fromEntries(
      answers.map(pair => (isOpen(pair) ? pair : ([pair[0], traceOf(pair[1])] as const))),
    ),
    secret: Object.fromEntries(answers.filter(answer => !isOpen(answer))),
  };
}

/** What a draft changes, as two texts for `exact` of `rigger:request`. No input is in both. */
export function exactTexts({ variables }: Inputs, loaded: LoadedInputs, draft: Draft) {
  const textOf = (secret: boolean) => {
    const some = variables.filter(variable => isSecret(variable, loaded) === secret);
    return JSON.stringify(changesOf({ variables: some }, loaded, draft));
  };
  return { open: textOf(false), secret: textOf(true) };
}
