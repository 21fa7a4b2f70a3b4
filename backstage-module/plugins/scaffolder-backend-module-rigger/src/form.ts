import type { Request } from '@rigger/backstage-plugin-common';

/** The input of `rigger:request`: a request as a form leaves it, with blanks and defaults. */
export interface Form {
  action: string;
  name: string;
  region?: string;
  owner?: string;
  blueprint?: string;
  inputs?: Record<string, unknown>;
  description?: string;
  tags?: (string | string[] | null | undefined)[];
  repo?: { owner?: string; name?: string };
  ttl?: string;
}

/** These act on a resource as it is, whatever the rest of the form holds. */
const NAME_ONLY = new Set(['destroy', 'stop', 'start', 'check', 'release']);

/** Builds the request. Rigger keeps the value of whatever is left out, so blanks are left out. */
export function requestFrom(form: Form): Request {
  const { action, name, inputs, tags, repo, ...rest } = form;
  if (NAME_ONLY.has(action.trim().toLowerCase())) {
    // With the blueprint named, Rigger refuses a resource of another kind.
    return { action, name, ...filledIn({ blueprint: form.blueprint }) };
  }
  return {
    action,
    name,
    ...filledIn({
      ...rest,
      inputs: filledIn(inputs ?? {}),
      repo: filledIn(repo ?? {}),
      tags: [...new Set(tags?.flat())].filter((tag): tag is string => Boolean(tag?.trim())),
    }),
  };
}

function filledIn<T extends object>(values: T): Partial<T> {
  return Object.fromEntries(
    Object.entries(values).filter(([, value]) => !isBlank(value)),
  ) as Partial<T>;
}

// False and 0 are answers, and null is how a template removes an input.
function isBlank(value: unknown): boolean {
  if (typeof value === 'string') return value.trim() === '';
  if (typeof value === 'object' && value !== null) return Object.keys(value).length === 0;
  return value === undefined;
}
