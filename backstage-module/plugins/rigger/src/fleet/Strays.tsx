import { Text } from '@backstage/ui';
import { usePages } from '../data/usePages';
import { Empty } from '../parts/Empty';
import { PagedTable } from '../parts/PagedTable';
import { Panel } from '../parts/Panel';
import { When } from '../parts/When';

/** What carries Rigger's tag in AWS although no state holds it. */
export function Strays() {
  const pages = usePages(rigger => rigger.listStrays(), [], { refreshMs: 60_000 });
  return (
    <Panel
      title="Strays"
      aside={<Text color="secondary">Tagged by Rigger, but in no state. They may cost money.</Text>}
    >
      <PagedTable
        label="Strays"
        pages={pages}
        keyOf={stray => `${stray.account_id}/${stray.region}/${stray.cloud_id}`}
        empty={<Empty title="No strays">The sweep has reported nothing.</Empty>}
        columns={{
          Object: stray => stray.cloud_id,
          Type: stray => stray.type,
          Account: stray => stray.account_id,
          Region: stray => stray.region,
          'Tagged for': stray => stray.resource_id,
          'First seen': stray => <When time={stray.first_seen} />,
        }}
      />
    </Panel>
  );
}
