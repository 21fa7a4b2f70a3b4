import {
  DESTROY_INPUTS,
  exactOf,
  isDestroy,
  isForced,
  requestFrom,
  RiggerError,
  withoutFillers,
  type Forecast,
  type Form,
  type RiggerClient,
} from '@rigger/backstage-plugin-common';
import type { Objection } from '../inputs/InputRow';
import { OUTDATED } from '../inputs/Outdated';

/** What Rigger expects of a form's answers. */
export interface Outlook {
  /** Why the request would be refused, or a part of it not used. */
  objections: Objection[];
  /** How the resource has changed since its values were loaded. */
  outdated?: string;
  forecast?: Forecast;
  /** For a destroy that has the choice: whether it deletes what the object holds. */
  forced?: boolean;
}

/** Asks Rigger what the form's task would bring about. */
export async function outlookOf(rigger: RiggerClient, form: Form): Promise<Outlook> {
  try {
    const forecast = await rigger.forecast(requestFrom(await withoutFillers(rigger, form)));
    const outdated = forecast.problems?.find(({ code }) => code === OUTDATED);
    if (outdated) return { objections: [], outdated: outdated.message };
    const objections = objectionsOf(forecast, form);
    if (!isDestroy(form) || !forecast.current || objections.length > 0) {
      return { objections, forecast };
    }
    return { objections, forecast, forced: await isForced(rigger, form, forecast.current) };
  } catch (error) {
    // A body that breaks the API's own schema gets no forecast.
    if (!(error instanceof RiggerError && [400, 413, 422].includes(error.problem.status)))
      throw error;
    return { objections: [{ field: error.problem.field, message: error.message }] };
  }
}

function objectionsOf({ problems, warnings }: Forecast, form: Form): Objection[] {
  const forceInput = DESTROY_INPUTS.find(
    name => name in { ...form.inputs, ...exactOf(form).inputs },
  );
  return [...(problems ?? []), ...(warnings ?? [])].map(({ field, message, hint }) => ({
    field: field === 'force' ? `inputs.${forceInput}` : field,
    message: [message, hint].filter(Boolean).join(' '),
  }));
}
