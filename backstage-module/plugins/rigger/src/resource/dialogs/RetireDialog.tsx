import { useState } from 'react';
import { Text, TextField } from '@backstage/ui';
import { FormDialog } from '../../parts/FormDialog';
import { words } from '../../text/names';
import { request, type DialogProps } from '../props';

function RetireDialog(props: DialogProps & { action: 'destroy' | 'release'; children: string }) {
  const { action, resource } = props;
  const [typed, setTyped] = useState('');
  return (
    <FormDialog
      title={`${words(action)} ${resource.name}`}
      submitLabel={words(action)}
      destructive
      ready={typed.trim().toLowerCase() === resource.name}
      onSubmit={request(props, { action })}
      onClose={props.onClose}
    >
      <Text as="p">{props.children}</Text>
      <TextField
        label={`Type ${resource.name} to confirm`}
        // eslint-disable-next-line jsx-a11y/no-autofocus -- the only field of a modal dialog
        autoFocus
        autoComplete="off"
        value={typed}
        onChange={setTyped}
      />
    </FormDialog>
  );
}

export function DestroyDialog(props: DialogProps) {
  return (
    <RetireDialog {...props} action="destroy">
      Rigger deletes everything that it made in AWS, data included, and archives the repository.
      This cannot be undone.
    </RetireDialog>
  );
}

export function ReleaseDialog(props: DialogProps) {
  return (
    <RetireDialog {...props} action="release">
      Rigger stops managing the resource and leaves it running. You keep the repository, and can
      pull the state for plain Terraform with the command line.
    </RetireDialog>
  );
}
