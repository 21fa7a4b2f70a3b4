import { useState } from 'react';
import { Text, TextField } from '@backstage/ui';
import { FormDialog } from '../../parts/FormDialog';
import { preview, type DialogProps } from '../props';

/** Sets the owners who may use the resource without asking. */
export function ShareDialog(props: DialogProps) {
  const { name, shared_with: shared } = props.resource;
  const present = (shared ?? []).map(ref => ref.replace('group:default/', '')).join(', ');
  const [typed, setTyped] = useState(present);
  return (
    <FormDialog
      title={`Share ${name}`}
      submitLabel="Preview"
      ready={typed !== present}
      onSubmit={preview(props, { shared_with: typed.split(/[\s,]+/).filter(Boolean) })}
      onClose={props.onClose}
    >
      <Text as="p">
        These owners may refer to {name} and use its objects, such as its security group. Anyone
        else must wait for your review. Taking an owner off ends no use that has begun.
      </Text>
      <TextField
        label="Shared with"
        description="Teams, separated by commas. Write a person as user:NAME."
        value={typed}
        onChange={setTyped}
      />
    </FormDialog>
  );
}
