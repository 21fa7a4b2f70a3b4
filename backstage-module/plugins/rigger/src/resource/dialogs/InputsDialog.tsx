import { useState } from 'react';
import { Text, TextAreaField } from '@backstage/ui';
import { useBlueprint } from '../../data/useBlueprint';
import { useVersion } from '../../data/useVersion';
import { InputsForm } from '../../inputs/InputsForm';
import { Reloaded } from '../../inputs/Outdated';
import { useDraft } from '../../inputs/useDraft';
import { AtField } from '../../parts/AtField';
import { Loaded } from '../../parts/Loaded';
import type { DialogProps } from '../props';
import { DraftDialog } from './DraftDialog';

/** Edits the description, and the inputs of the version that the resource is on. */
export function InputsDialog(props: DialogProps) {
  // Edits are measured against what the dialog opened with, not against later refreshes.
  const [resource, setResource] = useState(props.resource);
  const { name, owner, environment, region } = resource;
  const [description, setDescription] = useState<string>();
  const query = useBlueprint(resource);
  const { held, newer } = useVersion(resource);
  const { form, changes, check, reloaded, rebase } = useDraft(query.value, resource);
  return (
    <DraftDialog
      title={`Edit ${name}`}
      request={{ action: 'apply', name, if_revision: resource.revision, description, ...changes }}
      ready={!!query.value}
      check={check}
      onOutdated={async rigger => {
        const present = await rigger.getResource(resource.id);
        rebase(present);
        setResource(present);
      }}
      onChange={props.onChange}
      onClose={props.onClose}
    >
      <Reloaded {...reloaded} />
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
    </DraftDialog>
  );
}
