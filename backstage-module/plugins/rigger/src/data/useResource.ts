import { isRetired } from '@rigger/backstage-plugin-common';
import { useQuery } from './useQuery';

/** Keeps a resource fresh: quickly while a run is active, slowly otherwise. */
export function useResource(id: string) {
  return useQuery(
    rigger => rigger.getResource(id),
    [id],
    resource => {
      if (isRetired(resource)) return undefined;
      return resource.active_run_id ? 1_000 : 5_000;
    },
  );
}
