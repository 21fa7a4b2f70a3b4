import { Text } from '@backstage/ui';
import { useVersion } from '../../data/useVersion';
import { FormDialog } from '../../parts/FormDialog';
import { preview, type DialogProps } from '../props';

/** Moves the resource to the current version of its blueprint. */
export function UpgradeDialog(props: DialogProps) {
  const { name, blueprint } = props.resource;
  const { held, newer, known } = useVersion(props.resource);
  return (
    <FormDialog
      title={`Upgrade ${name}`}
      submitLabel="Preview"
      ready={!!newer}
      onSubmit={preview(props, { upgrade: true })}
      onClose={props.onClose}
    >
      {known && (
        <Text as="p">
          {name} is on version {held?.label} of {blueprint}.{' '}
          {newer
            ? `Version ${newer.label} is current. You see what it changes before anything does.`
            : 'There is no other to move to.'}
        </Text>
      )}
    </FormDialog>
  );
}
