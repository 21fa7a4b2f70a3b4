import type { ResourceFilter, Status } from '@rigger/backstage-plugin-common';

/** The choices of the status filter, each with the statuses that it stands for. */
export const STATUS_CHOICES = new Map<string, Status[]>([
  ['ready', ['ready']],
  ['stopped', ['stopped']],
  ['failed', ['failed']],
  ['awaiting_approval', ['awaiting_approval']],
  [
    'in_progress',
    [
      'pending',
      'creating',
      'updating',
      'stopping',
      'starting',
      'destroying',
      'adopting',
      'releasing',
    ],
  ],
  ['destroyed', ['destroyed']],
  ['released', ['released']],
]);

/** The value of one filter, as it is applied. A status that is none of the choices is not. */
export function chosen(params: URLSearchParams, key: string): string | undefined {
  const value = params.get(key)?.trim().toLowerCase() || undefined;
  return key === 'status' && !STATUS_CHOICES.has(value ?? '') ? undefined : value;
}

/** Reads the filter from the page's address, so that a filtered view can be shared. */
export function filterOf(params: URLSearchParams): ResourceFilter {
  const text = (name: string) => chosen(params, name);
  const status = text('status') ?? '';
  const retired = text('retired') === 'true' || status === 'destroyed' || status === 'released';
  return {
    q: text('q'),
    owner: text('owner'),
    environment: text('environment'),
    region: text('region'),
    blueprint: text('blueprint'),
    stack: text('stack'),
    digest: text('version'),
    status: STATUS_CHOICES.get(status),
    retired: retired || undefined,
  };
}
