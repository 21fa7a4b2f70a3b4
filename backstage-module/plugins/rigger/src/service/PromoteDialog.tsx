import { useState } from 'react';
import { PasswordField, Text, TextField } from '@backstage/ui';
import type { Resource, Submission } from '@rigger/backstage-plugin-common';
import { useQuery } from '../data/useQuery';
import { AtField } from '../parts/AtField';
import { FormDialog } from '../parts/FormDialog';
import { inputOf, siblingName } from './differences';

export interface Promotion {
  source: Resource;
  environment: string;
  /** Absent if the sibling is yet to be made. */
  target?: Resource;
}

interface Props extends Promotion {
  onSubmitted: (submission: Submission) => void;
  onClose: () => void;
}

/** Asks for the values that the sibling is to keep, and previews the promotion. */
export function PromoteDialog({ source, environment, target, onSubmitted, onClose }: Props) {
  const [name, setName] = useState(target?.name ?? siblingName(source, environment));
  const own = Object.fromEntries(
    (target?.overrides ?? []).map(input => [input, inputOf(target!, input)]),
  );
  const [typed, setTyped] = useState(own);
  const variables = useQuery(rigger => rigger.listBlueprints(), []).value?.items.find(
    blueprint => blueprint.name === source.blueprint,
  )?.variables;
  const inputs = Object.fromEntries(
    Object.entries(typed)
      .filter(([input, text]) => text !== (own[input] ?? ''))
      .map(([input, text]) => [input, text.trim() ? text : null]),
  );
  const request = { action: 'promote', name, from: source.name, environment, inputs };

  return (
    <FormDialog
      title={`Promote ${source.name} to ${environment}`}
      submitLabel="Preview"
      width={600}
      ready={!!name.trim()}
      onSubmit={rigger => rigger.submit({ ...request, preview: true }).then(onSubmitted)}
      onClose={onClose}
    >
      <Text as="p">
        {target?.name ?? 'The new resource'} gets the blueprint version and the inputs that{' '}
        {source.name} last applied. Fill in only what is to differ in {environment}: later
        promotions keep it. Secrets are never copied.
      </Text>
      {!target && (
        <AtField name="name">
          {marks => <TextField {...marks} label="Name" value={name} onChange={setName} />}
        </AtField>
      )}
      {variables
        ?.filter(({ name: input }) => !target?.references?.[input])
        .map(({ name: input, title, sensitive }) => (
          <AtField key={input} name={`inputs.${input}`}>
            {marks => {
              const Field = sensitive ? PasswordField : TextField;
              return (
                <Field
                  {...marks}
                  label={title ?? input}
                  placeholder={
                    sensitive ? 'Not copied' : `As in ${source.name}: ${inputOf(source, input)}`
                  }
                  value={typed[input] ?? ''}
                  onChange={text => setTyped({ ...typed, [input]: text })}
                />
              );
            }}
          </AtField>
        ))}
    </FormDialog>
  );
}
