import { isBlank, LOST_SECRET } from '@rigger/backstage-plugin-common';
import { blamedInput, type Objection } from '../inputs/InputRow';
import { fieldFor, isAsked, isPicked, isUsed, type Answers, type Mapping } from './mapping';
import { INPUTS, type FormInputs } from './useInputs';

/** An objection, and where in a form it is shown. */
export interface Placed extends Objection {
  parameter: string;
  page: number;
}

/** Gives each of Rigger's objections its place. What belongs to no field in use goes under the name. */
export function place(
  objections: Objection[],
  mapping: Mapping,
  answers: Answers,
  inputs: FormInputs,
): Placed[] {
  // An input that the form cannot read is not in the request, so Rigger would only miss it.
  const unread = new Set(inputs.problems.map(({ input }) => input));
  return objections.flatMap(({ field: blamed, message }) => {
    const input = blamedInput(blamed);
    if (input && unread.has(input)) return [];
    const page = inputs.pageOf(input);
    if (page !== undefined) return { field: blamed, message, parameter: INPUTS, page };

    let field = fieldFor(mapping, blamed, message, answers);
    if (field && isPicked(mapping, field, answers)) {
      field = fieldFor(mapping, field.path.replace('inputs.', 'references.'));
    }
    if (!field || !isUsed(field, answers)) return { message, parameter: 'name', page: 0 };
    return { message, parameter: field.parameter, page: field.page ?? 0 };
  });
}

/** Backstage's own field for a secret leaves stars among the answers, and they outlast the secret. */
export function lostSecrets(mapping: Mapping, answers: Answers, secrets: Answers): Placed[] {
  return mapping.fields
    .filter(field => field.secret && isAsked(mapping, field, answers))
    .filter(({ parameter }) => !isBlank(answers[parameter]) && !secrets[parameter])
    .map(({ parameter, page = 0 }) => ({ message: LOST_SECRET, parameter, page }));
}
