import { useState } from 'react';
import { Radio, RadioGroup, Text } from '@backstage/ui';
import {
  ownValue,
  sameJson,
  titleOf,
  valueInWords,
  type Resource,
  type Revision,
} from '@rigger/backstage-plugin-common';
import { usePages } from '../../data/usePages';
import { FormDialog } from '../../parts/FormDialog';
import { Loaded } from '../../parts/Loaded';
import { Aside } from '../../parts/PagedTable';
import { Pager } from '../../parts/Pager';
import { When } from '../../parts/When';
import { shortRef } from '../../text/names';
import { previewAsShown, type DialogProps } from '../props';

function difference(revision: Revision, resource: Resource): string {
  if (revision.number === resource.revision) return 'Current';
  const values = Object.keys({ ...revision.inputs, ...resource.inputs }).flatMap(name => {
    const value = ownValue(revision.inputs, name);
    if (sameJson(value, ownValue(resource.inputs, name))) return [];
    return `${titleOf({ name })}: ${valueInWords(value)}`;
  });
  return values.join('; ') || 'The same visible inputs as now';
}

/** Goes back to the inputs of an earlier revision, apart from its secrets. */
export function RevisionDialog(props: DialogProps) {
  const { resource } = props;
  const secrets = (resource.sensitive_inputs ?? []).map(name => titleOf({ name }));
  const [chosen, setChosen] = useState<string | null>(null);
  const pages = usePages(
    (rigger, paging) => rigger.listRevisions(resource.id, paging),
    [resource.id],
    { limit: 8 },
  );
  return (
    <FormDialog
      title="Go back to a revision"
      submitLabel="Preview"
      ready={!!chosen}
      {...previewAsShown(props, { revision: Number(chosen) })}
      onClose={props.onClose}
    >
      {secrets.length > 0 && (
        <Text as="p" color="secondary">
          Secrets do not go back: {secrets.join(', ')}. To change one, use Edit inputs.
        </Text>
      )}
      <Loaded query={pages}>
        {({ items }) => (
          <RadioGroup aria-label="Revision" value={chosen} onChange={setChosen}>
            {items.map(revision => (
              <Radio
                key={revision.number}
                value={String(revision.number)}
                isDisabled={revision.number === resource.revision}
              >
                <div>
                  Revision {revision.number}, by {shortRef(revision.author)}{' '}
                  <When time={revision.created_at} />
                  <Aside>{difference(revision, resource)}</Aside>
                </div>
              </Radio>
            ))}
          </RadioGroup>
        )}
      </Loaded>
      <Pager pages={pages} />
    </FormDialog>
  );
}
