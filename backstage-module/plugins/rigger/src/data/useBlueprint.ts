import type { BlueprintInfo, Resource } from '@rigger/backstage-plugin-common';
import { useQuery, type Query } from './useQuery';

/**
 * The version of its blueprint that a resource is on, which need not be the current one. Given the
 * digest of another, it also says what it calls the inputs of that.
 */
export function useBlueprint(
  { blueprint, blueprint_digest }: Resource,
  from?: string,
): Query<BlueprintInfo> {
  return useQuery(
    rigger => rigger.getBlueprint(blueprint, blueprint_digest, from),
    [blueprint, blueprint_digest, from],
  );
}
