import { useState } from 'react';
import { TextField } from '@backstage/ui';
import { FormDialog } from '../../parts/FormDialog';
import type { DialogProps } from '../props';

/** Sets or removes the time at which the resource is destroyed. */
export function ExpiryDialog({ resource, onChange, onClose }: DialogProps) {
  const [ttl, setTtl] = useState('');
  return (
    <FormDialog
      title={`Expiry of ${resource.name}`}
      submitLabel="Save"
      ready={ttl.trim() !== ''}
      onSubmit={rigger => rigger.updateSettings(resource.id, { ttl }).then(onChange)}
      onClose={onClose}
    >
      <TextField
        label="Destroy after"
        description="Counted from now: 90m, 72h, 7d, or never. The owner is warned beforehand."
        value={ttl}
        onChange={setTtl}
      />
    </FormDialog>
  );
}
