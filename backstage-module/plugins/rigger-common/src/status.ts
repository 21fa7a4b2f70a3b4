import type { Resource, Run } from './types';

/** Whether Rigger no longer manages the resource. */
export function isRetired({ status }: Pick<Resource, 'status'>): boolean {
  return status === 'destroyed' || status === 'released';
}

/** Whether the run has a status that it never leaves. */
export function isFinished({ status }: Pick<Run, 'status'>): boolean {
  return status === 'succeeded' || status === 'failed' || status === 'cancelled';
}
