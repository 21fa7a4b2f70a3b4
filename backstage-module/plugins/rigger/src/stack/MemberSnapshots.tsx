import type { Resource } from '@rigger/backstage-plugin-common';
import { useQuery } from '../data/useQuery';
import { ErrorAlert } from '../parts/ErrorAlert';
import { Snapshots } from '../resource/Snapshots';

/** The snapshots that the members of a destroyed stack have left. */
export function MemberSnapshots({ stack }: { stack: Resource }) {
  const ids = (stack.members ?? []).flatMap(({ id }) => id ?? []);
  const { value, error, reload } = useQuery(
    rigger => Promise.all(ids.map(id => rigger.getResource(id))),
    [ids],
  );
  return (
    <>
      <ErrorAlert error={error} onRetry={reload} />
      {value?.map(member => (
        <Snapshots key={member.id} resource={member} />
      ))}
    </>
  );
}
