import type { Batch, Resource, Run } from './types';

/** Whether Rigger no longer manages the resource. */
export function isRetired({ status }: Pick<Resource, 'status'>): boolean {
  return status === 'destroyed' || status === 'released';
}

/** Whether the run or the batch has a status that it never leaves. */
export function isFinished({ status }: Pick<Run | Batch, 'status'>): boolean {
  return status === 'succeeded' || status === 'failed' || status === 'cancelled';
}

/** A run's status, except that a rejection and a discarded preview are told from a cancel. */
export function standingOf({ status, approval, options }: Run) {
  if (status !== 'cancelled') return status;
  if (options.preview && approval?.kind === 'confirmation' && approval.decision !== 'approved')
    return 'discarded';
  return approval?.decision === 'rejected' ? 'rejected' : status;
}
