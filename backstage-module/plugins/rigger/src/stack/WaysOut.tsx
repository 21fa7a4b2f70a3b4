import { useState } from 'react';
import { Flex } from '@backstage/ui';
import { riggerChangePermission } from '@rigger/backstage-plugin-common';
import { ActionButton } from '../parts/ButtonRow';
import { DestroyDialog } from '../resource/dialogs/RetireDialog';
import type { ResourceProps } from '../resource/props';
import { RetryRow } from '../resource/RetryRow';

/** Retry and Destroy, side by side beneath the notice of a half-done stack. */
export function WaysOut(props: ResourceProps) {
  const [destroying, setDestroying] = useState(false);
  return (
    <Flex gap="2" align="start" style={{ flexWrap: 'wrap' }}>
      <RetryRow {...props} />
      {!props.resource.denied?.destroy && (
        <ActionButton
          permission={riggerChangePermission}
          destructive
          onPress={() => setDestroying(true)}
        >
          Destroy what exists
        </ActionButton>
      )}
      {destroying && <DestroyDialog {...props} onClose={() => setDestroying(false)} />}
    </Flex>
  );
}
