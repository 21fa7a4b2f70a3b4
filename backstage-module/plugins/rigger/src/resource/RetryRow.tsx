import { useRun } from '../data/useRun';
import { RunActions } from '../run/RunActions';
import type { ResourceProps } from './props';

/** Offers to retry the run whose failure the card shows, as its advice often says to. */
export function RetryRow({ resource, onChange, onSubmitted }: ResourceProps) {
  const run = useRun(resource.active_run_id ? undefined : resource.error?.run_id).value;
  if (!run || run.denied?.retry) return null;
  return <RunActions run={run} onChange={onChange} onRetried={onSubmitted} />;
}
