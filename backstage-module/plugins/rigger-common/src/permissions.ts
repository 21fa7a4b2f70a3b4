import { createPermission, type BasicPermission } from '@backstage/plugin-permission-common';
import type { Problem } from './RiggerError';

/** To see resources, runs, plans and logs, and to ask what a request would do. */
export const riggerReadPermission = createPermission({
  name: 'rigger.resource.read',
  attributes: { action: 'read' },
});

/** To create, change, adopt and destroy resources, and to confirm, cancel and retry runs. */
export const riggerChangePermission = createPermission({
  name: 'rigger.resource.change',
  attributes: { action: 'update' },
});

/** To approve or reject what another person has asked for. */
export const riggerApprovePermission = createPermission({
  name: 'rigger.run.approve',
  attributes: { action: 'update' },
});

/** To read sensitive outputs and states. */
export const riggerSecretPermission = createPermission({
  name: 'rigger.secret.read',
  attributes: { action: 'read' },
});

/** To get an API token, whose calls go to Rigger without passing Backstage. */
export const riggerTokenPermission = createPermission({
  name: 'rigger.token.create',
  attributes: { action: 'create' },
});

/** To change pools, blueprints, prices and whatever else is not a resource. */
export const riggerAdministerPermission = createPermission({
  name: 'rigger.administer',
  attributes: { action: 'update' },
});

/** All of Rigger's permissions. Allowing one never adds to what Rigger itself allows a user. */
export const riggerPermissions = [
  riggerReadPermission,
  riggerChangePermission,
  riggerApprovePermission,
  riggerSecretPermission,
  riggerTokenPermission,
  riggerAdministerPermission,
];

/** The problem that stands for a call which Backstage's permission policy has denied. */
export function notPermitted({ name }: BasicPermission): Problem {
  return {
    status: 403,
    code: 'forbidden',
    detail: `Backstage's permission policy denies you ${name}.`,
    hint: 'Ask whoever runs Backstage.',
  };
}
