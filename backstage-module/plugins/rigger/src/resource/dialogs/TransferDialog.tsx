import { useState } from 'react';
import { Text } from '@backstage/ui';
import { FormDialog } from '../../parts/FormDialog';
import { OwnerSelect } from '../../parts/OwnerSelect';
import { shortRef } from '../../text/names';
import { preview, type DialogProps } from '../props';

/** Gives the resource to another owner. */
export function TransferDialog(props: DialogProps) {
  const { resource } = props;
  const [owner, setOwner] = useState<string>();
  return (
    <FormDialog
      title={`Transfer ${resource.name}`}
      submitLabel="Preview"
      ready={!!owner && owner !== resource.owner}
      onSubmit={preview(props, { owner })}
      onClose={props.onClose}
    >
      <Text as="p">
        It belongs to {shortRef(resource.owner)}. After the transfer, only the new owner and
        administrators can change it. Unless you are in the new owner, the transfer waits until one
        of its members accepts it.
      </Text>
      <OwnerSelect label="New owner" value={owner} onChange={setOwner} />
    </FormDialog>
  );
}
