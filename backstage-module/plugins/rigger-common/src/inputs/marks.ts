import { ownValue } from '../json';
import type { Draft, LoadedInputs } from './draft';

/** A checksum of each input. It tells that one has changed, and does not put its value in a task. */
export type Marks = Record<string, number>;

function checksum(text: string): number {
  let sum = 0;
  for (let at = 0; at < text.length; at++)
    sum = (sum * 65_599 + text.charCodeAt(at)) % 4_294_967_291;
  return sum;
}

/** Marks what is loaded, as Rigger spelt it. */
export function marksOf({ inputs, references }: LoadedInputs): Marks {
  const markOf = (name: string) =>
    checksum(JSON.stringify([ownValue(references, name) ?? '', ownValue(inputs, name)]));
  const names = Object.keys({ ...inputs, ...references });
  return Object.fromEntries(names.map(name => [name, markOf(name)]));
}

/** The inputs whose value or reference is no longer as marked. */
export function changedSince(marks: Marks, present: LoadedInputs): string[] {
  const now = marksOf(present);
  return Object.keys({ ...marks, ...now }).filter(
    name => ownValue(marks, name) !== ownValue(now, name),
  );
}

/** The draft with those inputs untouched again. An answer is a whole value, so it would undo a change. */
export function withoutAnswers(draft: Draft, inputs: string[]): Draft {
  return Object.fromEntries(Object.entries(draft).filter(([name]) => !inputs.includes(name)));
}
