import type { BlueprintVersion, Resource } from '@rigger/backstage-plugin-common';
import { useQuery } from './useQuery';

interface Version {
  /** The one that the resource is on. */
  held?: BlueprintVersion;
  /** The current one, if that is another. */
  newer?: BlueprintVersion;
  known: boolean;
}

/** Where a resource stands among the versions of its blueprint. */
export function useVersion({ blueprint, blueprint_digest: digest }: Resource): Version {
  const { value } = useQuery(
    rigger => rigger.listBlueprintVersions(blueprint),
    [blueprint, digest],
  );
  return {
    held: value?.items.find(version => version.digest === digest),
    newer: value?.items.find(version => version.current && version.digest !== digest),
    known: !!value,
  };
}
