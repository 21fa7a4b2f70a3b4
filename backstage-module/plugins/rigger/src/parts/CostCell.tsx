import type { Resource } from '@rigger/backstage-plugin-common';
import { askedCost, presentCost } from '../text/money';
import { Aside } from './PagedTable';

/** What a resource costs as it is, above what its run asks for. */
export function CostCell({ resource }: { resource: Resource }) {
  const asked = askedCost(resource);
  return (
    <>
      {presentCost(resource)}
      {asked && <Aside>{asked}</Aside>}
    </>
  );
}
