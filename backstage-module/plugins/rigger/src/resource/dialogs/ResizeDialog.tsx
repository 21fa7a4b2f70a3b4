import { useState } from 'react';
import { Text } from '@backstage/ui';
import { useQuery } from '../../data/useQuery';
import { SelectAt } from '../../parts/AtField';
import { FormDialog } from '../../parts/FormDialog';
import { Loaded } from '../../parts/Loaded';
import { monthly, withType } from '../../text/money';
import { previewAsShown, type DialogProps } from '../props';

/** Offers the instance types that the owner may use, each with what the whole resource would cost. */
export function ResizeDialog(props: DialogProps) {
  const { owner, environment, region, blueprint, instance_type: current, cost } = props.resource;
  const [type, setType] = useState<string>();
  const version = props.resource.blueprint_digest;
  const filter = { owner, environment, region, blueprint, version };
  const query = useQuery(
    async rigger => {
      const [choices, held] = await Promise.all([
        rigger.getChoices(filter),
        rigger.getBlueprint(blueprint, version),
      ]);
      return { types: choices.instance_types, input: held.instance_type_input ?? 'instance_type' };
    },
    [filter],
  );
  return (
    <FormDialog
      title={`Resize ${props.resource.name}`}
      submitLabel="Preview"
      ready={!!type}
      {...previewAsShown(props, { inputs: query.value && { [query.value.input]: type } })}
      onClose={props.onClose}
    >
      <Text as="p">
        It is now a {current} ({monthly(cost)}). Each price is for the running instance, with its
        disks and addresses. A resize restarts the instance and keeps its disk. A type of another
        architecture replaces both, which the preview shows.
      </Text>
      <Loaded query={query}>
        {({ types, input }) => (
          <SelectAt
            name={`inputs.${input}`}

            label="New type"
            search
            value={type}
            onChange={setType}
            options={types
              .filter(({ name }) => name !== current)
              .map(choice => ({
                id: choice.name,
                label: `${choice.name} · ${monthly(withType(props.resource, choice.cost))}`,
              }))}
          />
        )}
      </Loaded>
    </FormDialog>
  );
}
