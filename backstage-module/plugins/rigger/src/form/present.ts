import {
  changedSince,
  exactOf,
  ownValue,
  sameJson,
  withoutAnswers,
  type Resource,
} from '@rigger/backstage-plugin-common';
import { reloadOf } from '../inputs/Outdated';
import { draftFor, withDraft } from './drafts';
import { formFrom, inputOf, load, textOf, valueAt, type Answers, type Mapping } from './mapping';
import { DRAFT, INPUTS } from './useInputs';

function changedInputs({ rigger_loaded: before }: Answers, resource: Resource): string[] {
  return before?.id === resource.id && before.marks ? changedSince(before.marks, resource) : [];
}

/**
 * Whether an input has changed since the answers were loaded, other than as they ask. After Start
 * Over, the task itself may have changed it.
 */
export function isOvertaken(mapping: Mapping, answers: Answers, resource: Resource): boolean {
  const changed = changedInputs(answers, resource);
  if (changed.length === 0) return false;
  const form = formFrom(mapping, answers, {}, [textOf(answers[INPUTS])]);
  const exact = exactOf(form);
  const inputs = { ...form.inputs, ...exact.inputs };
  const references = { ...form.references, ...exact.references };
  return changed.some(name => {
    const reference = ownValue(resource.references, name);
    if (reference) return reference !== ownValue(references, name);
    const present = ownValue(resource.inputs, name) ?? null;
    return !Object.hasOwn(inputs, name) || !sameJson(inputs[name] ?? null, present);
  });
}

/** Takes the present value of each input that has changed, and keeps every other answer. */
export function withPresentValues(mapping: Mapping, answers: Answers, resource: Resource) {
  const changed = changedInputs(answers, resource);
  const draft = draftFor(answers[DRAFT], resource.id);
  const reload = reloadOf(changed, draft);
  const next = load(mapping, answers, resource, new Set());
  for (const field of mapping.fields) {
    const input = inputOf(field) ?? field.path.replace(/^references\./, '');
    const present = valueAt(resource, field);
    if (field.secret || !changed.includes(input)) continue;
    if (!sameJson(next[field.parameter] ?? null, present ?? null)) reload.replaced.push(input);
    next[field.parameter] = present;
  }
  if (answers[DRAFT]) {
    next[DRAFT] = withDraft(answers[DRAFT], resource.id, withoutAnswers(draft, changed));
  }
  return { next, reload };
}
