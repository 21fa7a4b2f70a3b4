import { useState } from 'react';
import { Flex, Text } from '@backstage/ui';
import {
  riggerChangePermission,
  RiggerError,
  type Resource,
  type Snapshot,
} from '@rigger/backstage-plugin-common';
import { useQuery } from '../data/useQuery';
import { ActionButton } from '../parts/ButtonRow';
import { ErrorAlert } from '../parts/ErrorAlert';
import { Section } from '../parts/Section';
import { When } from '../parts/When';
import { RestoreDialog } from './dialogs/RestoreDialog';

const FIRST_SHOWN = 3;
const WHILE_TAKEN_MS = 10_000;

function describe({ automated, size_gb, version, ready, status }: Snapshot): string {
  const facts = [automated ? 'Automated' : 'Kept until deleted', `${size_gb} GiB`];
  if (version) facts.push(`version ${version}`);
  if (!ready) facts.push(status);
  return facts.join(', ');
}

/** The snapshots that the cloud has of a resource. It shows nothing if the blueprint takes none. */
export function Snapshots({ resource }: { resource: Resource }) {
  const { value, error, reload } = useQuery(
    rigger => rigger.listSnapshots(resource.id),
    [resource.id, resource.status],
    ({ items }) => (items.every(({ ready }) => ready) ? undefined : WHILE_TAKEN_MS),
  );
  const [chosen, setChosen] = useState<Snapshot>();
  const [showsAll, setShowsAll] = useState(false);
  const withheld = error instanceof RiggerError && [403, 404].includes(error.problem.status);
  if (withheld || !(error || value?.restore)) return null;

  const items = value?.items ?? [];
  const shown = showsAll ? items : items.slice(0, FIRST_SHOWN);
  return (
    <Section title={resource.stack ? `Snapshots of ${resource.name}` : 'Snapshots'}>
      <ErrorAlert error={error} onRetry={reload} />
      {value && items.length === 0 && <Text as="p">There is none of {resource.name}.</Text>}
      {shown.map(snapshot => (
        <Flex
          key={snapshot.full_name}
          role="group"
          aria-label={snapshot.name}
          justify="between"
          align="center"
          py="1"
        >
          <div style={{ minWidth: 0, overflowWrap: 'anywhere' }}>
            <Text as="div">{snapshot.name}</Text>
            <Text as="div" variant="body-small" color="secondary">
              {describe(snapshot)}. {snapshot.created_at && <When time={snapshot.created_at} />}
            </Text>
          </div>
          <ActionButton
            permission={riggerChangePermission}
            isDisabled={!snapshot.ready}
            onPress={() => setChosen(snapshot)}
          >
            Restore
          </ActionButton>
        </Flex>
      ))}
      {shown.length < items.length && (
        <div>
          <ActionButton onPress={() => setShowsAll(true)}>
            {`Show all ${items.length}`}
          </ActionButton>
        </div>
      )}
      {chosen && value?.restore && value.input && (
        <RestoreDialog
          source={resource}
          snapshot={chosen}
          like={value.restore}
          input={value.input}
          onClose={() => setChosen(undefined)}
        />
      )}
    </Section>
  );
}
