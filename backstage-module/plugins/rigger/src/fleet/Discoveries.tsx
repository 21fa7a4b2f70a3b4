import { useState } from 'react';
import { Flex, Text } from '@backstage/ui';
import type { Discovery } from '@rigger/backstage-plugin-common';
import { useCommand } from '../data/useCommand';
import { usePages } from '../data/usePages';
import { ActionButton } from '../parts/ButtonRow';
import { Empty } from '../parts/Empty';
import { ErrorAlert } from '../parts/ErrorAlert';
import { PagedTable } from '../parts/PagedTable';
import { Panel } from '../parts/Panel';
import { When } from '../parts/When';
import { AdoptDialog } from './AdoptDialog';

/** What exists in AWS and is not managed by Rigger. */
export function Discoveries() {
  const pages = usePages((rigger, paging) => rigger.listDiscoveries(paging), [], {
    refreshMs: 5_000,
  });
  const { busy, error, send } = useCommand();
  const [scanned, setScanned] = useState(false);
  const [adopting, setAdopting] = useState<Discovery>();
  const scan = () => send(rigger => rigger.startDiscovery().then(() => setScanned(true)));

  const aside = (
    <Flex align="center" gap="3">
      <Text role="status" color="secondary">
        {scanned && 'Scan started. Results show as they arrive.'}
      </Text>
      <ActionButton isPending={busy} onPress={scan}>
        Scan AWS
      </ActionButton>
    </Flex>
  );
  return (
    <Panel title="Not managed by Rigger" aside={aside}>
      <ErrorAlert error={error} />
      <PagedTable
        label="Unmanaged objects"
        pages={pages}
        keyOf={found => `${found.account_id}/${found.region}/${found.cloud_id}`}
        empty={<Empty title="Nothing found">Scan AWS to look for instances and buckets.</Empty>}
        columns={{
          Object: found => found.cloud_id,
          Name: found => found.name,
          Blueprint: found => found.blueprint,
          Account: found => found.account_id,
          Region: found => found.region,
          Seen: found => <When time={found.seen_at} />,
          Adoption: found =>
            found.skipped ?? <ActionButton onPress={() => setAdopting(found)}>Adopt</ActionButton>,
        }}
      />
      {adopting && <AdoptDialog found={adopting} onClose={() => setAdopting(undefined)} />}
    </Panel>
  );
}
