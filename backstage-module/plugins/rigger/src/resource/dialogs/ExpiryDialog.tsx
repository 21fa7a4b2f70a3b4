import { useState } from 'react';
import { Text } from '@backstage/ui';
import type { Resource } from '@rigger/backstage-plugin-common';
import { useOutlook } from '../../data/useOutlook';
import { TextAt } from '../../parts/AtField';
import { FormDialog } from '../../parts/FormDialog';
import { When } from '../../parts/When';
import { arrange, needsReview, type DialogProps } from '../props';
import { ReviewNote } from './ReviewNote';

function Consequence({ resource, time }: { resource: Resource; time?: string }) {
  if (!time) return <>{resource.name} will not expire.</>;
  return (
    <>
      Rigger will destroy {resource.name} <When time={time} />
      {resource.protected && ', unless it is still protected then'}.
    </>
  );
}

/** Sets or removes the time at which the resource is destroyed. */
export function ExpiryDialog(props: DialogProps) {
  const { resource, onClose } = props;
  const [ttl, setTtl] = useState('');
  const ready = ttl.trim() !== '';
  const outlook = useOutlook(resource.id, ready ? { ttl } : undefined);
  const held = needsReview(outlook.error);
  return (
    <FormDialog
      title={`Expiry of ${resource.name}`}
      submitLabel={held ? 'Preview' : 'Save'}
      ready={ready}
      refusal={held ? undefined : outlook.error}
      onSubmit={arrange(props, { ttl })}
      onClose={onClose}
    >
      <Text as="p">
        At present it{' '}
        {resource.expires_at ? (
          <>
            expires <When time={resource.expires_at} />
          </>
        ) : (
          'does not expire'
        )}
        .
      </Text>
      <TextAt
        name="ttl"

        label="Destroy after"
        description="From now, such as 36 hours, 3 days, 2 weeks or never. The owner is warned first."
        value={ttl}
        onChange={setTtl}
      />
      <Text as="p" role="status" weight="bold">
        {outlook.value && <Consequence resource={resource} time={outlook.value.expires_at} />}
      </Text>
      <ReviewNote error={outlook.error} />
    </FormDialog>
  );
}
