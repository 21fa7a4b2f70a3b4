import type {
  BackstageCredentials,
  BackstageUserPrincipal,
  PermissionsService,
} from '@backstage/backend-plugin-api';
import { AuthorizeResult, type BasicPermission } from '@backstage/plugin-permission-common';
import {
  riggerAdministerPermission,
  riggerApprovePermission,
  riggerChangePermission,
  riggerReadPermission,
  riggerSecretPermission,
  riggerTokenPermission,
  type RiggerClient,
} from '@rigger/backstage-plugin-common';
import { unescape } from 'node:querystring';

const DECISION = /^POST \/(runs|batches)\/([^/]+)\/(?:approve|reject)$/;

/** The first match counts. A call that none matches is for administrators. */
const ROUTES: [RegExp, BasicPermission][] = [
  [/^(GET|HEAD) \/resources\/[^/]+\/(secrets|state\/[^/]+)$/, riggerSecretPermission],
  [/^(GET|HEAD) /, riggerReadPermission],
  [/^POST \/(requests|batches)\/(forecast|validate)$/, riggerReadPermission],
  [/^POST \/resources\/[^/]+\/(forecast|settings\/validate)$/, riggerReadPermission],
  [DECISION, riggerApprovePermission],
  [/^POST \/(tokens|logins)$/, riggerTokenPermission],
  // Whoever may no longer get a token must still be able to revoke one.
  [/^DELETE \/tokens\//, riggerReadPermission],
  [/^\w+ \/(requests|resources|runs|batches|discoveries|exports)(\/|$)/, riggerChangePermission],
];

interface Asker {
  permissions: PermissionsService;
  user: BackstageCredentials<BackstageUserPrincipal>;
  /** Calls Rigger as that user. */
  rigger: RiggerClient;
}

/** Returns the permission that a user lacks for a call to a path beneath `/v1`, if any. */
export async function lacking(
  { permissions, user, rigger }: Asker,
  method: string,
  path: string,
): Promise<BasicPermission | undefined> {
  const lacks = async (permission: BasicPermission) => {
    const [{ result }] = await permissions.authorize([{ permission }], { credentials: user });
    return result === AuthorizeResult.ALLOW ? undefined : permission;
  };
  // Rigger decodes a path before it routes it. A slash that was encoded stays within its segment.
  const segments = path.split('/').map(segment => unescape(segment).replaceAll('/', '%2F'));
  const call = `${method} /${segments.filter(Boolean).join('/')}`;
  const needed = ROUTES.find(([route]) => route.test(call))?.[1] ?? riggerAdministerPermission;
  const missing = await lacks(needed);

  const [, kind, id] = DECISION.exec(call) ?? [];
  if (!missing || !id) return missing;
  // Rigger lets nobody review their own request, so this can only confirm it or call it off.
  const asked = await (kind === 'runs' ? rigger.getRun(id) : rigger.getBatch(id)).catch(() => null);
  const own = asked?.requester === user.principal.userEntityRef.toLowerCase();
  return own ? lacks(riggerChangePermission) : missing;
}
