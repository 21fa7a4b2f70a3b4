import { isFinished } from '@rigger/backstage-plugin-common';
import { useQuery } from './useQuery';

/** Keeps a run fresh until it has ended. Without an id it reads nothing. */
export function useRun(id?: string, refreshMs = 1_000) {
  return useQuery(
    async rigger => (id ? rigger.getRun(id) : undefined),
    [id],
    run => (run && !isFinished(run) ? refreshMs : undefined),
  );
}
