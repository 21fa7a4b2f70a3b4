import { useState } from 'react';
import { Text, TextAreaField } from '@backstage/ui';
import { useBlueprint } from '../../data/useBlueprint';
import { useVersion } from '../../data/useVersion';
import { InputsForm } from '../../inputs/InputsForm';
import { useDraft } from '../../inputs/useDraft';
import { AtField } from '../../parts/AtField';
import { FormDialog } from '../../parts/FormDialog';
import { Loaded } from '../../parts/Loaded';
import { preview, type DialogProps } from '../props';

/** Edits the description, and the inputs of the version that the resource is on. */
export function InputsDialog(props: DialogProps) {
  // Edits are measured against what the dialog opened with, not against later refreshes.
  const [resource] = useState(props.resource);
  const { name, owner, environment, region } = resource;
  const [description, setDescription] = useState<string>();
  const query = useBlueprint(resource);
  const { held, newer } = useVersion(resource);
  const { form, changes, check } = useDraft(query.value, resource);
  return (
    <FormDialog
      title={`Edit ${name}`}
      submitLabel="Preview"
      width={760}
      ready={!!query.value}
      check={check}
      onSubmit={preview(props, { description, ...changes })}
      onClose={props.onClose}
    >
      {held && newer && (
        <Text as="p" color="secondary">
          These are the inputs of version {held.label}. For those of {newer.label}, choose Upgrade
          under More.
        </Text>
      )}
      <Loaded query={query}>
        {blueprint => (
          <InputsForm
            {...form}
            blueprint={blueprint}
            scope={{ name, owner, environment, region }}
          />
        )}
      </Loaded>
      <AtField name="description">
        {marks => (
          <TextAreaField
            {...marks}
            label="Description in the catalog"
            rows={2}
            value={description ?? resource.description}
            onChange={setDescription}
          />
        )}
      </AtField>
    </FormDialog>
  );
}
