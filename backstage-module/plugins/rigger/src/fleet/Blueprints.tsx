import { useState } from 'react';
import useUpdateEffect from 'react-use/esm/useUpdateEffect';
import { useRouteRef } from '@backstage/core-plugin-api';
import { Badge, Flex, Link, Text } from '@backstage/ui';
import {
  riggerChangePermission,
  type Batch,
  type BlueprintVersion,
} from '@rigger/backstage-plugin-common';
import { Progress } from '../batch/Progress';
import { usePages } from '../data/usePages';
import { useQuery } from '../data/useQuery';
import { ActionButton } from '../parts/ButtonRow';
import { Empty } from '../parts/Empty';
import { ErrorAlert } from '../parts/ErrorAlert';
import { Aside, PagedTable, Prose } from '../parts/PagedTable';
import { Panel } from '../parts/Panel';
import { StatusLabel } from '../parts/StatusLabel';
import { When } from '../parts/When';
import { rootRouteRef, useBatchHref } from '../routes';
import { count, shortRef } from '../text/names';
import { RolloutDialog } from './RolloutDialog';
import { VersionChanges } from './VersionChanges';

const UNFINISHED: Batch['status'][] = [
  'planning',
  'awaiting_approval',
  'running',
  'paused',
  'stopped',
];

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

/** Whether a rollout would move some of a version's resources. */
function isBehind({ current, resources, providers }: BlueprintVersion): boolean {
  return resources > 0 && (!current || !!providers?.some(use => use.newer));
}

function Unfinished({ rollout }: { rollout: Batch }) {
  const batchHref = useBatchHref();
  return (
    <Flex direction="column" gap="1">
      <Link href={batchHref(rollout.id)}>{rollout.title}</Link>
      <StatusLabel status={rollout.status} />
      <Progress label={rollout.title} counts={rollout.counts} />
    </Flex>
  );
}

/** Each blueprint's versions, who is on which, and the rollouts that move them. */
export function Blueprints() {
  const moving = useQuery(
    rigger => rigger.listBatches({ kind: 'rollout', status: UNFINISHED, limit: 200 }),
    [],
    ({ items }) => (items.length ? 2_000 : 10_000),
  );
  const rollouts = moving.value?.items;
  const pages = usePages(rigger => rigger.listBlueprintVersions(), [], { refreshMs: 30_000 });
  // Who is on which version changes as a rollout goes.
  useUpdateEffect(pages.reload, [JSON.stringify(rollouts?.map(({ counts }) => counts))]);
  const [rolling, setRolling] = useState<string>();
  const [compared, setCompared] = useState<BlueprintVersion>();
  const behind = new Set(pages.value?.items.filter(isBehind).map(({ blueprint }) => blueprint));

  function notesOn({ blueprint, current, warnings }: BlueprintVersion) {
    if (!current) return null;
    const unfinished = rollouts?.filter(rollout => rollout.blueprint === blueprint) ?? [];
    return (
      <Prose>
        {warnings?.map(warning => (
          <div key={warning}>{warning}</div>
        ))}
        {unfinished.map(rollout => (
          <Unfinished key={rollout.id} rollout={rollout} />
        ))}
        {unfinished.length === 0 && behind.has(blueprint) && (
          <ActionButton
            permission={riggerChangePermission}
            aria-label={`Roll out ${blueprint}`}
            onPress={() => setRolling(blueprint)}
          >
            Roll out
          </ActionButton>
        )}
      </Prose>
    );
  }
  return (
    <Panel
      title="Blueprints"
      aside={<Text color="secondary">A resource stays on its versions until it is upgraded.</Text>}
    >
      {/* When the versions have failed too, their alert says it all. */}
      {!pages.error && <ErrorAlert error={moving.error} onRetry={moving.reload} />}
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
          Notes: notesOn,
        }}
      />
      {compared && <VersionChanges version={compared} onClose={() => setCompared(undefined)} />}
      {rolling && <RolloutDialog blueprint={rolling} onClose={() => setRolling(undefined)} />}
    </Panel>
  );
}
