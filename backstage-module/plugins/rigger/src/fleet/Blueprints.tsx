import { useState } from 'react';
import { useRouteRef } from '@backstage/core-plugin-api';
import { Badge, Link, Text } from '@backstage/ui';
import type { BlueprintVersion } from '@rigger/backstage-plugin-common';
import { usePages } from '../data/usePages';
import { ActionButton } from '../parts/ButtonRow';
import { Empty } from '../parts/Empty';
import { Aside, PagedTable, Prose } from '../parts/PagedTable';
import { Panel } from '../parts/Panel';
import { When } from '../parts/When';
import { rootRouteRef } from '../routes';
import { count, shortRef } from '../text/names';
import { VersionChanges } from './VersionChanges';

function InUse({ version }: { version: BlueprintVersion }) {
  const root = useRouteRef(rootRouteRef)();
  const { blueprint, digest, resources, owners } = version;
  if (resources === 0) return <Text color="secondary">None</Text>;
  return (
    <Prose width={80}>
      <Link href={`${root}?${new URLSearchParams({ blueprint, version: digest })}`}>
        {count(resources, 'resource')}
      </Link>
      <Aside>{owners?.map(shortRef).join(', ')}</Aside>
    </Prose>
  );
}

function Providers({ version }: { version: BlueprintVersion }) {
  return (
    <Prose>
      {version.providers?.map(use => (
        <div key={`${use.source} ${use.version}`}>
          {use.source} {use.version}
          <Aside>
            {count(use.resources, 'resource')}
            {use.newer && `, which can have ${use.newer}`}
          </Aside>
        </div>
      ))}
    </Prose>
  );
}

function Notes({ version, offered }: { version: BlueprintVersion; offered: boolean }) {
  const { blueprint, current, resources, warnings } = version;
  const behind = !current || version.providers?.some(use => use.newer);
  return (
    <Prose>
      {current && warnings?.map(warning => <div key={warning}>{warning}</div>)}
      {behind && offered && resources > 0 && (
        <>
          Move them with <code>rigger blueprint rollout {blueprint}</code>
        </>
      )}
    </Prose>
  );
}

/** Each blueprint's versions, and who is on which. */
export function Blueprints() {
  const pages = usePages(rigger => rigger.listBlueprintVersions(), [], { refreshMs: 30_000 });
  const [compared, setCompared] = useState<BlueprintVersion>();
  const offered = new Set(pages.value?.items.filter(v => v.current).map(v => v.blueprint));
  return (
    <Panel
      title="Blueprints"
      aside={<Text color="secondary">A resource stays on its versions until it is upgraded.</Text>}
    >
      <PagedTable
        label="Blueprints"
        pages={pages}
        keyOf={({ digest }) => digest}
        empty={<Empty title="No blueprints">Publish one, and it will show here.</Empty>}
        columns={{
          Blueprint: ({ blueprint, source }) => (
            <Prose>
              {blueprint} {source && <Aside>{source}</Aside>}
            </Prose>
          ),
          Version: ({ label, current, retired_at }) => (
            <>
              {label} {current && <Badge>current</Badge>} {retired_at && <Badge>retired</Badge>}
            </>
          ),
          'In use': version => <InUse version={version} />,
          Providers: version => <Providers version={version} />,
          Published: ({ published_at, published_by = '' }) =>
            published_at ? (
              <Prose width={110}>
                <When stacked time={published_at} /> <Aside>{shortRef(published_by)}</Aside>
              </Prose>
            ) : (
              <Text color="secondary">With Rigger</Text>
            ),
          Changes: version => (
            <ActionButton
              aria-label={`Changes in ${version.blueprint} ${version.label}`}
              onPress={() => setCompared(version)}
            >
              Show
            </ActionButton>
          ),
          Notes: version => <Notes version={version} offered={offered.has(version.blueprint)} />,
        }}
      />
      {compared && <VersionChanges version={compared} onClose={() => setCompared(undefined)} />}
    </Panel>
  );
}
