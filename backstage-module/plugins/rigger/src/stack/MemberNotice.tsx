import { Alert } from '@backstage/ui';
import type { Resource } from '@rigger/backstage-plugin-common';
import { useQuery } from '../data/useQuery';
import { ResourceLink } from '../parts/ResourceLink';

/** Says which stack a resource belongs to, if any. */
export function MemberNotice({ resource: { stack, member } }: { resource: Resource }) {
  const { value } = useQuery(
    async rigger => (stack ? rigger.findResource(stack) : undefined),
    [stack],
  );
  if (!stack) return null;
  return (
    <Alert
      icon
      status="info"
      title={
        <>
          This is the member {member} of the stack{' '}
          {value ? <ResourceLink resource={value} /> : stack}
        </>
      }
      description="Its inputs, version, owner and lifetime are the stack's. Change or destroy it there."
    />
  );
}
