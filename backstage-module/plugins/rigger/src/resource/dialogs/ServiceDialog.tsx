import { useState } from 'react';
import { Text, TextField } from '@backstage/ui';
import type { BlueprintInfo } from '@rigger/backstage-plugin-common';
import { useBlueprint } from '../../data/useBlueprint';
import { AtField } from '../../parts/AtField';
import { FormDialog } from '../../parts/FormDialog';
import { EntityNote } from '../../service/EntityNote';
import { preview, type DialogProps } from '../props';

function fieldsFor(blueprint?: BlueprintInfo) {
  const empty = blueprint?.delivers
    ? 'Empty for ENVIRONMENT/NAME.'
    : 'Emptying it removes the secret.';
  return [
    ['component', 'Component', 'The service that uses it. Its page then lists this resource.'],
    ['system', 'System', 'The system that it is part of.'],
    [
      'deliver',
      'Secret in Vault',
      `A path in the owner's folder, such as orders/database. ${empty}`,
    ],
  ] as const;
}

/** Ties the resource to the service that uses it. */
export function ServiceDialog(props: DialogProps) {
  const { name, component = '', system = '', deliver } = props.resource;
  const fields = fieldsFor(useBlueprint(props.resource).value);
  const present = {
    component: component.replace('component:default/', ''),
    system: system.replace('system:default/', ''),
    deliver: deliver?.vault_path ?? '',
  };
  // Only what was edited is sent, so that a teammate's change to the rest stays.
  const [edits, setEdits] = useState<Partial<typeof present>>({});
  const typed = { ...present, ...edits };
  const path = edits.deliver === undefined ? undefined : { vault_path: edits.deliver };
  return (
    <FormDialog
      title={`Connect ${name} to a service`}
      submitLabel="Preview"
      ready={fields.some(([key]) => typed[key] !== present[key])}
      onSubmit={preview(props, { ...edits, deliver: path })}
      onClose={props.onClose}
    >
      {fields.map(([key, label, description]) => (
        <AtField key={key} name={key}>
          {marks => (
            <div>
              <TextField
                {...marks}
                label={label}
                description={description}
                value={typed[key]}
                onChange={value => setEdits({ ...edits, [key]: value })}
              />
              {key !== 'deliver' && typed[key] && (
                <Text as="p" variant="body-small" role="status">
                  <EntityNote kind={key} typed={typed[key]} owner={props.resource.owner} />
                </Text>
              )}
            </div>
          )}
        </AtField>
      ))}
    </FormDialog>
  );
}
