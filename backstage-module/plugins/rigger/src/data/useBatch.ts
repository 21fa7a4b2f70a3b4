import { isFinished, type Batch } from '@rigger/backstage-plugin-common';
import { useQuery } from './useQuery';

/** The answer grows with the batch, so a large one is read less often. */
function pace(batch?: Batch): number | undefined {
  if (!batch || isFinished(batch)) return undefined;
  const moving = batch.status === 'planning' || batch.status === 'running';
  return (moving ? 1_000 : 3_000) + 2 * (batch.items?.length ?? 0);
}

/** Keeps a batch fresh until it has ended. Without an id it reads nothing. */
export function useBatch(id?: string) {
  return useQuery(async rigger => (id ? rigger.getBatch(id) : undefined), [id], pace);
}
