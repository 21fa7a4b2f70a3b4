import useUpdateEffect from 'react-use/esm/useUpdateEffect';
import type { Batch, Run } from '@rigger/backstage-plugin-common';
import { useBatch } from '../data/useBatch';
import type { Query } from '../data/useQuery';

/** The batch that a stack's run leads. For any other run it is absent. */
export function useStackBatch(run?: Run): Query<Batch | undefined> | undefined {
  const query = useBatch(run?.leads_batch_id);
  // The run asks the question and the batch has the plans, so they must not lag behind it.
  useUpdateEffect(query.reload, [run?.status, run?.approval?.plan_digest]);
  return run?.leads_batch_id ? query : undefined;
}
