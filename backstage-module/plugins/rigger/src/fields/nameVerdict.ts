import type { Caller, NameCheck, Resource } from '@rigger/backstage-plugin-common';
import { shortRef } from '../text/names';
import type { Answers } from './form';

export const UNCHECKED_NAME = 'Rigger could not check the name. It will when you submit.';

export interface Verdict {
  ok: boolean;
  message: string;
}

/** Whether a name suits the request that the form is about to make. */
export function nameVerdict(
  check: NameCheck,
  caller: Caller,
  form: Answers,
  holder?: Pick<Resource, 'instance_type' | 'denied'>,
): Verdict {
  const { name, owner, reason, suggestion } = check;
  const refuse = (cause = `${name} cannot be used.`): Verdict => ({
    ok: false,
    message: suggestion && !cause.includes(suggestion) ? `${cause} Try ${suggestion}.` : cause,
  });
  if (!check.valid) return refuse(reason);
  const denial = holder?.denied?.[form.action ?? 'apply'];
  if (denial) return { ok: false, message: denial };
  if (form.action === 'destroy') {
    return check.available
      ? { ok: false, message: `No resource is named ${name}, so there is nothing to destroy.` }
      : { ok: true, message: `${name} will be destroyed.` };
  }
  if (check.available) return { ok: true, message: `${name} is available.` };
  if (!owner) return refuse(reason);

  if (!caller.admin && caller.user !== owner && !caller.groups.includes(owner)) {
    return refuse(`${name} belongs to ${shortRef(owner)}.`);
  }
  const transfer =
    form.owner && shortRef(form.owner) !== shortRef(owner)
      ? ` and transferred to ${shortRef(form.owner)}`
      : '';
  // The form's type has a default, which would otherwise resize an instance unnoticed.
  const typeNow = holder?.instance_type;
  const resize =
    typeNow && form.instanceType && form.instanceType !== typeNow
      ? ` It will restart as a ${form.instanceType}, unless you choose its present type, ${typeNow}.`
      : '';
  return { ok: true, message: `${name} exists. It will be updated${transfer}.${resize}` };
}
