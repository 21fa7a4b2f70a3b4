import {
  destroySettings,
  isDestroy,
  requestFrom,
  RiggerError,
  type Forecast,
  type Form,
  type RiggerClient,
} from '@rigger/backstage-plugin-common';

export interface Objection {
  field?: string;
  message: string;
}

/** What Rigger expects of a form's answers. */
export interface Outlook {
  /** Why the request would be refused, or a part of it not used. */
  objections: Objection[];
  forecast?: Forecast;
  /** For a destroy: the apply that comes first. */
  first?: Forecast;
  /** For a destroy that has the choice: whether it deletes what the object holds. */
  forced?: boolean;
}

/** Asks Rigger what the form's task would bring about. */
export async function outlookOf(rigger: RiggerClient, form: Form): Promise<Outlook> {
  try {
    const forecast = await rigger.forecast(requestFrom(form));
    const objections = objectionsOf(forecast);
    if (!isDestroy(form) || !forecast.current || objections.length > 0) {
      return { objections, forecast };
    }
    const { first: inputs, forced } = await destroySettings(rigger, form, forecast.current);
    if (!inputs) return { objections, forecast, forced };

    const first = await rigger.forecast({ action: 'apply', name: form.name, inputs });
    const field = `inputs.${Object.keys(inputs)[0]}`;
    if (first.approval?.kind === 'pull_request') {
      const message =
        'This owner changes settings by pull request. Apply this one first, and destroy once that is merged.';
      return { objections: [{ field, message }] };
    }
    return {
      objections: objectionsOf(first).map(({ message }) => ({ field, message })),
      forecast,
      first,
      forced,
    };
  } catch (error) {
    // A body that breaks the API's own schema gets no forecast.
    if (!(error instanceof RiggerError && [400, 413, 422].includes(error.problem.status)))
      throw error;
    return { objections: [{ field: error.problem.field, message: error.message }] };
  }
}

function objectionsOf({ problems, warnings }: Forecast): Objection[] {
  return [...(problems ?? []), ...(warnings ?? [])].map(({ field, message, hint }) => ({
    field,
    message: [message, hint].filter(Boolean).join(' '),
  }));
}
