import { useState } from 'react';
import { Select, Text } from '@backstage/ui';
import { useQuery } from '../../data/useQuery';
import { AtField } from '../../parts/AtField';
import { FormDialog } from '../../parts/FormDialog';
import { Loaded } from '../../parts/Loaded';
import { monthly } from '../../text/money';
import { preview, type DialogProps } from '../props';

/** Offers the instance types that the owner may use, with their prices. */
export function ResizeDialog(props: DialogProps) {
  const { owner, region, blueprint, instance_type: current, cost } = props.resource;
  const [type, setType] = useState<string>();
  const query = useQuery(
    async rigger => {
      const [choices, { items }] = await Promise.all([
        rigger.getChoices({ owner, region, blueprint }),
        rigger.listBlueprints(),
      ]);
      const input = items.find(({ name }) => name === blueprint)?.instance_type_input;
      return { types: choices.instance_types, input: input ?? 'instance_type' };
    },
    [owner, region, blueprint],
  );
  return (
    <FormDialog
      title={`Resize ${props.resource.name}`}
      submitLabel="Preview"
      ready={!!type}
      onSubmit={preview(props, { inputs: query.value && { [query.value.input]: type } })}
      onClose={props.onClose}
    >
      <Text as="p">
        It is now a {current} ({monthly(cost)}). A resize restarts the instance and keeps its disk.
        A type of another architecture replaces both, which the preview shows.
      </Text>
      <Loaded query={query}>
        {({ types, input }) => (
          <AtField name={`inputs.${input}`} choice={type}>
            {marks => (
              <Select
                {...marks}
                label="New type"
                search
                value={type ?? null}
                onChange={key => setType(String(key))}
                options={types
                  .filter(({ name }) => name !== current)
                  .map(choice => ({
                    id: choice.name,
                    label: `${choice.name} · ${monthly(choice.cost)}`,
                  }))}
              />
            )}
          </AtField>
        )}
      </Loaded>
    </FormDialog>
  );
}
