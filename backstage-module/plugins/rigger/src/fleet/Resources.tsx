import type { ReactNode } from 'react';
import { useSearchParams } from 'react-router-dom';
import { useRouteRef } from '@backstage/core-plugin-api';
import { Badge, Card, CardBody, Flex, Link, Text } from '@backstage/ui';
import { isRetired, type Resource } from '@rigger/backstage-plugin-common';
import { usePages } from '../data/usePages';
import { useQuery } from '../data/useQuery';
import { CostCell } from '../parts/CostCell';
import { Empty } from '../parts/Empty';
import { ErrorAlert } from '../parts/ErrorAlert';
import { Aside, PagedTable, Prose } from '../parts/PagedTable';
import { Panel } from '../parts/Panel';
import { ResourceLink } from '../parts/ResourceLink';
import { StatusLabel } from '../parts/StatusLabel';
import { When } from '../parts/When';
import { rootRouteRef } from '../routes';
import { count, shortRef, stateOf } from '../text/names';
import { useAddressTrail } from './address';
import { CostChart } from './CostChart';
import { filterOf } from './filter';
import { Filters } from './Filters';

/** Marks a stack and its members, and leads to the list of those. */
function Kin({ resource: { name, stack, members } }: { resource: Resource }) {
  const root = useRouteRef(rootRouteRef)();
  if (!stack && !members) return null;
  return (
    <Aside>
      <Link
        variant="body-small"
        color="secondary"
        href={`${root}?${new URLSearchParams({ stack: stack ?? name })}`}
      >
        {members ? `Stack of ${count(members.length, 'member')}` : `Member of ${stack}`}
      </Link>
    </Aside>
  );
}

const columns: Record<string, (resource: Resource) => ReactNode> = {
  Name: resource => (
    <Prose>
      <ResourceLink resource={resource} />
      {resource.environment && <Aside>{resource.environment}</Aside>}
      <Kin resource={resource} />
    </Prose>
  ),
  State: resource => (
    <Flex direction="column" align="start" gap="1">
      <StatusLabel status={stateOf(resource)} />
      {['drifted', 'missing'].includes(resource.drift.status) && (
        <Badge>{resource.drift.status}</Badge>
      )}
    </Flex>
  ),
  Owner: ({ owner }) => <Prose width={70}>{shortRef(owner)}</Prose>,
  Region: ({ region }) => region,
  Type: ({ instance_type, blueprint }) => (
    <Prose width={100}>
      {instance_type ?? blueprint} {instance_type && <Aside>{blueprint}</Aside>}
    </Prose>
  ),
  Cost: resource =>
    !isRetired(resource) && (
      <Prose width={120}>
        <CostCell resource={resource} />
      </Prose>
    ),
  Expires: resource =>
    !isRetired(resource) && resource.expires_at && <When stacked time={resource.expires_at} />,
};

/** The filtered list of resources, under a chart of what the same resources cost. */
export function Resources() {
  const [params] = useSearchParams();
  const filter = filterOf(params);
  const pages = usePages(
    (rigger, paging) => rigger.listResources({ ...filter, ...paging }),
    [filter],
    { trail: useAddressTrail() },
  );
  const summary = useQuery(rigger => rigger.getSummary(filter), [filter], 30_000);
  const summaries = summary.value?.items;

  const empty = Object.values(filter).some(Boolean) ? (
    <Empty title="No resource matches">Try fewer filters.</Empty>
  ) : (
    <Empty title="No resources yet">Create one from a template, and it will show here.</Empty>
  );
  return (
    <Flex direction="column" gap="4">
      <Filters />
      {/* When the list has failed too, its alert says it all. */}
      {summary.error && pages.value && !pages.error ? (
        <Panel
          title="Monthly cost by team"
          aside={<Text color="secondary">The costs could not be loaded.</Text>}
        >
          <ErrorAlert error={summary.error} onRetry={summary.reload} />
        </Panel>
      ) : (
        !!summaries?.length && <CostChart summaries={summaries} />
      )}
      <Card>
        <CardBody>
          <PagedTable
            label="Resources"
            pages={pages}
            columns={columns}
            keyOf={({ id }) => id}
            empty={empty}
          />
        </CardBody>
      </Card>
    </Flex>
  );
}
