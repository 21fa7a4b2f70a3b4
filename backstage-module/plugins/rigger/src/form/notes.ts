import { isSame, type Resource } from '@rigger/backstage-plugin-common';
import { DateTime } from 'luxon';
import { shortRef } from '../text/names';
import { destroys, inputOf, nameOf, valueAt, type Answers, type Field } from './mapping';
import { inWords } from './summary';

/** What a name that Rigger does not object to stands for. */
export function nameNote(answers: Answers, resource?: Resource): string {
  if (!resource) return `${nameOf(answers)} is available.`;
  const { name, region, owner } = resource;
  return destroys(answers)
    ? `${name} will be destroyed. It belongs to ${shortRef(owner)}, and is in ${region}.`
    : `${name} exists. Its present values are filled in, and only what you change is sent.`;
}

/** What the field itself cannot show of an existing resource. */
export function fieldNote(field: Field, answers: Answers, resource: Resource): string | undefined {
  const input = inputOf(field) ?? '';
  if (field.path === 'ttl') {
    const end = resource.expires_at && DateTime.fromISO(resource.expires_at);
    return end
      ? `It expires on ${end.toFormat('d LLL yyyy, HH:mm ZZZZ')}. Leave this empty to keep that, or write never.`
      : 'It does not expire.';
  }
  if (resource.sensitive_inputs?.includes(input)) return 'It is set. Leave this empty to keep it.';
  const source = resource.references?.[input];
  if (source) return `It is taken from ${source}.`;
  const present = valueAt(resource, field);
  if (field.secret || isSame(present, answers[field.parameter])) return undefined;
  return `At present: ${inWords(field, present)}`;
}
