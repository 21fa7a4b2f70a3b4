import { useState } from 'react';
import { useSearchParams } from 'react-router-dom';
import { Flex, Link } from '@backstage/ui';
import type { Discovery } from '@rigger/backstage-plugin-common';
import { usePages } from '../data/usePages';
import { ActionButton } from '../parts/ButtonRow';
import { Empty } from '../parts/Empty';
import { Aside, PagedTable, Prose } from '../parts/PagedTable';
import { Panel } from '../parts/Panel';
import { useRunHref } from '../routes';
import { FilterField, useAddressTrail } from './address';
import { AdoptDialog } from './AdoptDialog';
import { ScanBar } from './ScanBar';

function typeOf({ blueprint, inputs, stopped }: Discovery): string {
  return `${inputs?.instance_type ?? blueprint}${stopped ? ', stopped' : ''}`;
}

function tagsOf({ tags }: Discovery) {
  return Object.entries(tags ?? {}).map(([key, value]) => (
    <Prose key={key}>
      {key}={value}
    </Prose>
  ));
}

/** What exists in AWS and is not managed by Rigger. */
export function Discoveries() {
  const runHref = useRunHref();
  const [params] = useSearchParams();
  const [adopting, setAdopting] = useState<Discovery>();
  const filter = { id: params.get('id')?.trim(), tag: params.get('tag')?.trim() };
  const pages = usePages(
    (rigger, paging) => rigger.listDiscoveries({ ...filter, ...paging }),
    [filter],
    { trail: useAddressTrail() },
  );

  function adoption(found: Discovery) {
    if (found.run_id) return <Link href={runHref(found.run_id)}>Being adopted</Link>;
    if (found.skipped) return <Prose width={240}>{found.skipped}</Prose>;
    return <ActionButton onPress={() => setAdopting(found)}>Adopt</ActionButton>;
  }
  const empty =
    filter.id || filter.tag ? (
      <Empty title="No object matches">An id or a tag must be given in full.</Empty>
    ) : (
      <Empty title="Nothing found">Scan AWS to look for instances and buckets.</Empty>
    );
  return (
    <Flex direction="column" gap="4">
      <Flex role="search" gap="3">
        <FilterField name="id" label="Id" placeholder="Instance id or bucket" />
        <FilterField name="tag" label="Tag" placeholder="KEY or KEY=VALUE" />
      </Flex>
      <Panel title="Not managed by Rigger">
        <Flex direction="column" gap="3">
          <ScanBar onFinished={pages.reload} />
          <PagedTable
            label="Unmanaged objects"
            pages={pages}
            keyOf={found => `${found.account_id}/${found.region}/${found.cloud_id}`}
            empty={empty}
            columns={{
              Object: found => <Prose width={170}>{found.cloud_id}</Prose>,
              Type: typeOf,
              Region: found => (
                <>
                  {found.region} <Aside>{found.account_id}</Aside>
                </>
              ),
              Tags: tagsOf,
              Adoption: adoption,
            }}
          />
        </Flex>
      </Panel>
      {adopting && <AdoptDialog found={adopting} onClose={() => setAdopting(undefined)} />}
    </Flex>
  );
}
