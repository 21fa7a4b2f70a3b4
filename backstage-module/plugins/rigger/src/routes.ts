import { createRouteRef, createSubRouteRef, useRouteRef } from '@backstage/core-plugin-api';

export const rootRouteRef = createRouteRef({ id: 'rigger' });

export const runRouteRef = createSubRouteRef({
  id: 'rigger/run',
  parent: rootRouteRef,
  path: '/runs/:id',
});

export const batchRouteRef = createSubRouteRef({
  id: 'rigger/batch',
  parent: rootRouteRef,
  path: '/batches/:id',
});

export const resourceRouteRef = createSubRouteRef({
  id: 'rigger/resource',
  parent: rootRouteRef,
  path: '/resources/:id',
});

/** Gives the address of a batch's page. */
export function useBatchHref(): (id: string) => string {
  const route = useRouteRef(batchRouteRef);
  return id => route({ id });
}

/** Gives the address of the page that a resource has outside the catalog, by its id or name. */
export function useResourceHref(): (id: string) => string {
  const route = useRouteRef(resourceRouteRef);
  return id => route({ id });
}

/** Gives the address of a run's own page. */
export function useRunHref(): (id: string) => string {
  const route = useRouteRef(runRouteRef);
  return id => route({ id });
}
