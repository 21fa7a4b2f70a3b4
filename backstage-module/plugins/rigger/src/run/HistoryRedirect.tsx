import { Navigate, useLocation } from 'react-router-dom';
import { useApi, useApiHolder, useRouteRef } from '@backstage/core-plugin-api';
import { routeResolutionApiRef } from '@backstage/frontend-plugin-api';
import {
  catalogApiRef,
  entityRouteParams,
  entityRouteRef,
  type CatalogApi,
} from '@backstage/plugin-catalog-react';
import { entityRefOf, isRetired, type RiggerClient } from '@rigger/backstage-plugin-common';
import { useQuery } from '../data/useQuery';
import { runRouteRef, useRunHref } from '../routes';

/** The last run of a resource that has no entity, because it is retired or has no repository. */
export async function runInPlaceOfEntity(
  rigger: RiggerClient,
  catalog: Pick<CatalogApi, 'getEntityByRef'>,
  name: string,
): Promise<string | undefined> {
  const resource = await rigger.getResource(name);
  if (resource.repo_url && !isRetired(resource)) return undefined;
  return (await catalog.getEntityByRef(entityRefOf({ name }))) ? undefined : resource.last_run_id;
}

function FromEntityPage({ name, lastRun }: { name: string; lastRun: string }) {
  const { pathname, search } = useLocation();
  const runHref = useRunHref();
  const entityHref = useRouteRef(entityRouteRef)(entityRouteParams(entityRefOf({ name })));
  if (!`${pathname}/`.toLowerCase().startsWith(`${entityHref}/`.toLowerCase())) return null;
  return <Navigate replace to={runHref(new URLSearchParams(search).get('run') || lastRun)} />;
}

function ToHistory({ name }: { name: string }) {
  const catalog = useApi(catalogApiRef);
  const routes = useApiHolder().get(routeResolutionApiRef);
  // If either cannot be asked, or Rigger does not know the name, the catalog's page stays.
  const { value: lastRun } = useQuery(rigger => runInPlaceOfEntity(rigger, catalog, name), [name]);
  if (!lastRun) return null;
  // The new frontend system has no routes until sign-in is over, and an app may disable a page.
  if (routes && !(routes.resolve(runRouteRef) && routes.resolve(entityRouteRef))) return null;
  return <FromEntityPage name={name} lastRun={lastRun} />;
}

/**
 * Leads from the catalog address of a resource that has no entity to its runs. It watches the
 * address, because the new frontend system's entity page takes no view for a missing entity.
 */
export function HistoryRedirect() {
  const name = /\/default\/resource\/([a-z0-9-]+)(\/|$)/.exec(useLocation().pathname.toLowerCase());
  return name && <ToHistory key={name[1]} name={name[1]} />;
}
