import { createRouteRef, createSubRouteRef, useRouteRef } from '@backstage/core-plugin-api';

export const rootRouteRef = createRouteRef({ id: 'rigger' });

export const runRouteRef = createSubRouteRef({
  id: 'rigger/run',
  parent: rootRouteRef,
  path: '/runs/:id',
});

/** Gives the address of a run's own page. */
export function useRunHref(): (id: string) => string {
  const route = useRouteRef(runRouteRef);
  return id => route({ id });
}
