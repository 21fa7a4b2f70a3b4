import { useState } from 'react';
import { Checkbox, Flex, SearchField, Text } from '@backstage/ui';
import { useQuery } from '../../data/useQuery';
import { FormDialog } from '../../parts/FormDialog';
import { Loaded } from '../../parts/Loaded';
import { Aside } from '../../parts/PagedTable';
import { previewAsShown, type DialogProps } from '../props';

const MOST_SHOWN = 30;

/** Deletes some of the resource's own objects, and makes them anew. */
export function ReplaceDialog(props: DialogProps) {
  const { resource } = props;
  const [chosen, setChosen] = useState<string[]>([]);
  const [search, setSearch] = useState('');
  const objects = useQuery(rigger => rigger.listObjects(resource.id), [resource.id]);
  const choose = (address: string, on: boolean) =>
    setChosen(on ? [...chosen, address] : chosen.filter(other => other !== address));
  const found = (address: string) => address.toLowerCase().includes(search.trim().toLowerCase());

  return (
    <FormDialog
      title={`Replace an object of ${resource.name}`}
      submitLabel="Preview"
      ready={chosen.length > 0}
      {...previewAsShown(props, { replace: chosen })}
      onClose={props.onClose}
    >
      <Text as="p">
        Each is deleted and made anew. The plan shows what else changes with it, before anything
        does.
      </Text>
      <Loaded query={objects}>
        {({ items }) => {
          const matching = items.filter(({ address }) => found(address));
          // What is chosen stays in sight, whatever the search.
          const shown = items.filter(
            object =>
              chosen.includes(object.address) || matching.slice(0, MOST_SHOWN).includes(object),
          );
          return (
            <Flex direction="column" gap="2" style={{ overflowWrap: 'anywhere' }}>
              {items.length === 0 && <Text as="p">It has no objects.</Text>}
              {items.length > MOST_SHOWN && (
                <SearchField aria-label="Search" value={search} onChange={setSearch} />
              )}
              {shown.map(({ address, holds_data }) => (
                <Checkbox
                  key={address}
                  isSelected={chosen.includes(address)}
                  onChange={on => choose(address, on)}
                >
                  <div>
                    {address}
                    {holds_data && <Aside>What it holds is lost.</Aside>}
                  </div>
                </Checkbox>
              ))}
              {matching.length > MOST_SHOWN && (
                <Text as="p" color="secondary">
                  Search to see the other {matching.length - MOST_SHOWN}.
                </Text>
              )}
            </Flex>
          );
        }}
      </Loaded>
    </FormDialog>
  );
}
