import type { Discovery, Export } from '@rigger/backstage-plugin-common';
import { useDebounced } from './useDebounced';
import { useQuery, type Query } from './useQuery';

/** Has the code written for an object and its parts. There is a value only once it is finished for just these. */
export function useExport(found: Discovery, leaveOut: string[]): Query<Export> {
  const { account_id: account, region, type, cloud_id } = found;
  const wanted = JSON.stringify(leaveOut);
  const asked = useDebounced(wanted);
  const started = useQuery(
    async rigger =>
      type
        ? rigger.startExport({
            account,
            region,
            cloud_id,
            types: [type],
            leave_out: JSON.parse(asked),
          })
        : undefined,
    [type, cloud_id, asked],
  );
  const id = started.value?.id;
  const { value, error } = useQuery(
    async rigger => (id ? rigger.getExport(id) : undefined),
    [id],
    latest => (latest && !latest.finished_at ? 500 : undefined),
  );
  const finished = asked === wanted && value?.finished_at ? value : undefined;
  return { value: finished, error: started.error ?? error, reload: started.reload };
}
