import type { BlueprintInfo, Resource } from '@rigger/backstage-plugin-common';
import { useQuery, type Query } from './useQuery';

/** The version of its blueprint that a resource is on, which need not be the current one. */
export function useBlueprint({ blueprint, blueprint_digest }: Resource): Query<BlueprintInfo> {
  return useQuery(
    rigger => rigger.getBlueprint(blueprint, blueprint_digest),
    [blueprint, blueprint_digest],
  );
}
