import { useEffect, useState } from 'react';
import { useApiHolder } from '@backstage/core-plugin-api';
import { AuthorizeResult, type BasicPermission } from '@backstage/plugin-permission-common';
import { permissionApiRef } from '@backstage/plugin-permission-react';

/**
 * Whether Backstage's policy denies a permission. It is false until the policy has said so, which
 * spares most users a wait. The backend enforces the permission either way.
 */
export function useDenied(permission?: BasicPermission): boolean {
  const policy = useApiHolder().get(permissionApiRef);
  const [refused, setRefused] = useState<BasicPermission>();
  useEffect(() => {
    if (!permission) return;
    policy?.authorize({ permission }).then(
      ({ result }) => result === AuthorizeResult.DENY && setRefused(permission),
      () => {},
    );
  }, [policy, permission]);
  return !!permission && refused === permission;
}
