import { Text } from '@backstage/ui';
import { useQuery } from '../../data/useQuery';
import { Loaded } from '../../parts/Loaded';
import { providerMoves } from '../../text/providers';
import type { DialogProps } from '../props';
import { DraftDialog } from './DraftDialog';

/** Takes the resource back to the blueprint version and the providers from before its last upgrade. */
export function RollbackDialog({ resource, onChange, onClose }: DialogProps) {
  const { name, blueprint, previous } = resource;
  const query = useQuery(rigger => rigger.listBlueprintVersions(blueprint), [blueprint]);
  const digest = previous?.blueprint_digest;
  const labelIn = (versions: { digest: string; label: string }[]) =>
    versions.find(version => version.digest === digest)?.label ??
    digest?.replace('sha256:', '').slice(0, 12);
  return (
    <DraftDialog
      title={`Take back the upgrade of ${name}`}
      request={{ action: 'apply', name, if_revision: resource.revision, rollback: true }}
      ready={!!previous}
      check={() => true}
      onOutdated={async () => onChange()}
      onChange={onChange}
      onClose={onClose}
    >
      <Loaded query={query}>
        {({ items }) => (
          <>
            {digest !== resource.blueprint_digest && (
              <Text as="p">
                It goes back to version {labelIn(items)} of {blueprint}.
              </Text>
            )}
            {providerMoves(resource.providers, previous?.providers).map(move => (
              <Text as="p" key={move}>
                It takes back the provider {move}.
              </Text>
            ))}
            <Text as="p">
              Its inputs stay, and those that the upgrade dropped return. You see what it changes
              before anything does.
            </Text>
          </>
        )}
      </Loaded>
    </DraftDialog>
  );
}
