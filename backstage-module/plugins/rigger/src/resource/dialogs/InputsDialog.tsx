import { useState } from 'react';
import { Text, TextAreaField } from '@backstage/ui';
import { makeStyles } from '@material-ui/core/styles';
import type { Resource, Variable } from '@rigger/backstage-plugin-common';
import { useQuery } from '../../data/useQuery';
import { AtField } from '../../parts/AtField';
import { FormDialog } from '../../parts/FormDialog';
import { Loaded } from '../../parts/Loaded';
import { editedInputs, textOf } from '../inputs';
import { preview, type DialogProps } from '../props';

// A password field would drop the line breaks from a pasted key.
const useStyles = makeStyles({ masked: { '& textarea': { '-webkit-text-security': 'disc' } } });

function placeholderOf({ name, default: fallback }: Variable, resource: Resource): string {
  if (resource.references?.[name]) return `Taken from ${resource.references[name]}`;
  if (resource.sensitive_inputs?.includes(name)) return 'Set, and kept unless you type another';
  return textOf(fallback);
}

const rowsFor = (text: string) => Math.min(8, text.split('\n').length);

/** Edits the description and any input of the resource's blueprint. */
export function InputsDialog(props: DialogProps) {
  const classes = useStyles();
  // Edits are measured against what the dialog opened with, not against later refreshes.
  const [resource] = useState(props.resource);
  const inputs = resource.inputs ?? {};
  const [typed, setTyped] = useState<Record<string, string>>({});
  const [description, setDescription] = useState<string>();
  const query = useQuery(
    async rigger => {
      const { items } = await rigger.listBlueprints();
      const found = items.find(({ name }) => name === resource.blueprint);
      return { variables: found?.variables ?? [], digest: found?.digest };
    },
    [resource.blueprint],
  );

  const variables = query.value?.variables ?? [];
  const outdated = query.value && query.value.digest !== resource.blueprint_digest;

  function field(variable: Variable) {
    const { name } = variable;
    const text = typed[name] ?? textOf(inputs[name]);
    return (
      <AtField key={name} name={`inputs.${name}`}>
        {marks => (
          <TextAreaField
            {...marks}
            label={name}
            secondaryLabel={variable.type.replace(/\(.*/s, '')}
            description={variable.description}
            placeholder={placeholderOf(variable, resource)}
            className={variable.sensitive && text ? classes.masked : undefined}
            isDisabled={!!resource.references?.[name]}
            rows={rowsFor(text)}
            value={text}
            onChange={value => setTyped({ ...typed, [name]: value })}
          />
        )}
      </AtField>
    );
  }
  return (
    <FormDialog
      title={`Edit ${resource.name}`}
      submitLabel="Preview"
      width={640}
      ready={!!query.value}
      onSubmit={async rigger => {
        const edited = editedInputs(variables, inputs, typed);
        await preview(props, { description, inputs: edited })(rigger);
      }}
      onClose={props.onClose}
    >
      <Text as="p" color="secondary">
        An empty input takes its default. Write lists and maps as JSON.
        {outdated &&
          ' This resource is on an earlier version of its blueprint, and takes inputs added since only after an upgrade.'}
      </Text>
      <AtField name="description">
        {marks => (
          <TextAreaField
            {...marks}
            label="Description"
            rows={2}
            value={description ?? resource.description}
            onChange={setDescription}
          />
        )}
      </AtField>
      <Loaded query={query}>{() => variables.map(field)}</Loaded>
    </FormDialog>
  );
}
