import { useRouteRef } from '@backstage/core-plugin-api';
import { entityRouteParams, entityRouteRef } from '@backstage/plugin-catalog-react';
import { Link } from '@backstage/ui';
import { entityRefOf, isRetired, type Resource } from '@rigger/backstage-plugin-common';
import { useResourceHref, useRunHref } from '../routes';

/** A resource has an entity only while it has a live repository. Otherwise its runs stand in, or for a member its own page. */
export function ResourceLink({ resource }: { resource: Resource }) {
  const entityHref = useRouteRef(entityRouteRef);
  const runHref = useRunHref();
  const resourceHref = useResourceHref();
  function href() {
    if (resource.stack) return resourceHref(resource.id);
    return resource.last_run_id && (isRetired(resource) || !resource.repo_url)
      ? runHref(resource.last_run_id)
      : entityHref(entityRouteParams(entityRefOf(resource)));
  }
  return (
    <Link href={href()} weight="bold">
      {resource.name}
    </Link>
  );
}
