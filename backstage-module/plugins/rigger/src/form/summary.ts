import { isBlank, isSame, parseJson, valueInWords } from '@rigger/backstage-plugin-common';
import { shortRef } from '../text/names';
import {
  destroys,
  inputOf,
  isAsked,
  nameOf,
  valueAt,
  type Answers,
  type Field,
  type Mapping,
} from './mapping';
import type { Outlook } from './outlook';

/** The rows of the form's last page. */
export type Summary = { outcome: string[]; details: string[] };

/** Says what submitting the answers will do. Without an outlook, Rigger could not be asked. */
export function summaryOf(
  mapping: Mapping,
  answers: Answers,
  inputs: string[],
  outlook?: Outlook,
): Summary {
  const { forecast, forced } = outlook ?? {};
  const details = detailsOf(mapping, answers, inputs);
  if (!forecast) {
    const name = nameOf(answers);
    const asked = destroys(answers)
      ? `This asks to destroy ${name} for good.`
      : `This asks to create ${name} or, if it exists, to give it the values below.`;
    const outcome = [asked, 'Rigger could not check it beforehand, and will when you submit.'];
    return { outcome, details };
  }
  const outcome = [...forecast.summary];
  if (forced) outcome.push('All that it holds is deleted with it.');
  if (forced === false) outcome.push('It is destroyed only if it is empty.');
  return { outcome, details };
}

/** A value in the form's own words. */
export function inWords(field: Field, value: unknown): string {
  if (isBlank(value)) return 'not set';
  if (field.secret) return 'hidden';
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  if (['owner', 'component', 'system'].includes(field.path)) return shortRef(String(value));
  return typeof value === 'string' && !inputOf(field) ? value : valueInWords(plainJson(value));
}

/** A form leaves undefined in the lists and objects that it shows. */
function plainJson(value: unknown): unknown {
  return parseJson(JSON.stringify(value));
}

/** Lists the changes of an update, and otherwise every answer that is used. */
function detailsOf(mapping: Mapping, answers: Answers, inputs: string[]): string[] {
  const loaded = answers.rigger_loaded?.id ? answers.rigger_loaded : undefined;
  const lines = mapping.fields
    .filter(field => isAsked(mapping, field, answers))
    .flatMap(field => {
      const after = answers[field.parameter];
      const before = loaded && valueAt(loaded, field);
      const line = `${field.title}: ${inWords(field, after)}`;
      if (isSame(after, before)) return destroys(answers) && !isBlank(after) ? line : [];
      if (!loaded || field.secret || field.path === 'ttl') return line;
      return `${field.title}: ${inWords(field, before)} → ${inWords(field, after)}`;
    })
    .concat(inputs);
  if (!loaded || destroys(answers)) return lines;
  return [...lines, lines.length ? 'Everything else stays as it is.' : 'You have changed nothing.'];
}
