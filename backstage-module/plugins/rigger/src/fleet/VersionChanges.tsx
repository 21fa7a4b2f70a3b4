import { Alert, Dialog, DialogBody, DialogFooter, DialogHeader, Flex, Text } from '@backstage/ui';
import type { BlueprintVersion, Comparison } from '@rigger/backstage-plugin-common';
import { useQuery } from '../data/useQuery';
import { ActionButton } from '../parts/ButtonRow';
import { Loaded } from '../parts/Loaded';
import { Aside } from '../parts/PagedTable';
import { useLegible } from '../parts/useLegible';
import { count } from '../text/names';

function Differences({ comparison }: { comparison: Comparison }) {
  const { from, from_label, changes, warnings, private: unread } = comparison;
  if (!from) return <Text as="p">It is the first version.</Text>;
  if (!changes?.length) {
    return <Text as="p">Its inputs, outputs and addresses are those of {from_label}.</Text>;
  }
  return (
    <>
      <Text as="p">Compared with {from_label}</Text>
      {warnings?.map(warning => (
        <Alert key={warning} icon status="warning" title={warning} />
      ))}
      {changes.map(({ subject, name, difference, text, resources, referrers }) => (
        <Text as="div" key={`${subject} ${name} ${difference}`}>
          The {subject} <code>{name}</code> {text}.
          <Aside>
            {count(resources, 'resource')}
            {!!referrers && `, referred to by ${referrers}`}
          </Aside>
        </Text>
      ))}
      {!!unread && <Aside>Not counted: {count(unread, 'private resource')}</Aside>}
    </>
  );
}

interface Props {
  version: BlueprintVersion;
  onClose: () => void;
}

/** How a version differs from the one before. */
export function VersionChanges({ version: { blueprint, digest, label }, onClose }: Props) {
  const legible = useLegible();
  const query = useQuery(rigger => rigger.compareVersions(blueprint, digest), [blueprint, digest]);
  return (
    <Dialog className={legible} isOpen width={760} onOpenChange={onClose}>
      <DialogHeader>
        Changes in {blueprint} {label}
      </DialogHeader>
      <DialogBody>
        <Flex direction="column" gap="3" style={{ overflowWrap: 'anywhere' }}>
          <Loaded query={query}>{comparison => <Differences comparison={comparison} />}</Loaded>
        </Flex>
      </DialogBody>
      <DialogFooter>
        <ActionButton onPress={onClose}>Done</ActionButton>
      </DialogFooter>
    </Dialog>
  );
}
