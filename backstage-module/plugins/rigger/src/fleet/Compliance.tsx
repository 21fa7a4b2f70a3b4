import { useSearchParams } from 'react-router-dom';
import { Button, Flex, Link, Text } from '@backstage/ui';
import type { Breach, Compliance as Report } from '@rigger/backstage-plugin-common';
import { usePages } from '../data/usePages';
import { useQuery } from '../data/useQuery';
import { Empty } from '../parts/Empty';
import { Loaded } from '../parts/Loaded';
import { Aside, ItemTable, PagedTable, Prose } from '../parts/PagedTable';
import { Panel } from '../parts/Panel';
import { useResourceHref } from '../routes';
import { count, shortRef } from '../text/names';
import { FilterField, useAddressTrail, useSetFilter } from './address';

const REFRESH_MS = 15_000;
const PENDING_MS = 1_000;

const EFFECTS: Record<Breach['effect'], string> = {
  deny: 'Denied by',
  review: 'Held for review by',
  unknown: 'Not judged by',
};

type Filter = { owner?: string; by?: string };

function Owners({ report }: { report: Report }) {
  const setFilter = useSetFilter();
  const figure = (key: 'denied' | 'held' | 'unknown') => (row: Report['owners'][number]) =>
    row.concealed < row.resources ? row[key].toLocaleString('en-US') : 'Private';
  if (!report.owners.length) return null;
  return (
    <ItemTable
      label="Compliance by owner"
      items={report.owners}
      keyOf={({ owner }) => owner}
      columns={{
        Owner: ({ owner }) => (
          <Button variant="tertiary" size="small" onPress={() => setFilter('owner', owner)}>
            {shortRef(owner)}
          </Button>
        ),
        Resources: ({ resources, concealed }) => (
          <>
            {resources.toLocaleString('en-US')}
            {concealed > 0 && <Aside>{concealed.toLocaleString('en-US')} private</Aside>}
          </>
        ),
        Denied: figure('denied'),
        Held: figure('held'),
        Unknown: figure('unknown'),
      }}
    />
  );
}

function Notes({ report: { pending, occasional } }: { report: Report }) {
  const rules = occasional.map(
    ({ name, resources }) => `${name} (${count(resources, 'resource')})`,
  );
  return (
    <>
      {pending > 0 && <Text role="status">Still judging {count(pending, 'resource')}.</Text>}
      {rules.length > 0 && (
        <Text color="secondary">
          Not counted, since they depend on the request or its time: {rules.join(', ')}.
        </Text>
      )}
    </>
  );
}

function Offenders({ filter, pending }: { filter: Filter; pending: boolean }) {
  const resourceHref = useResourceHref();
  const pages = usePages(
    (rigger, paging) => rigger.getCompliance({ ...filter, ...paging }),
    [filter, pending],
    { trail: useAddressTrail(), refreshMs: REFRESH_MS },
  );
  return (
    <PagedTable
      label="Breaches"
      pages={pages}
      keyOf={({ name }) => name}
      empty={
        <Empty title={pending ? 'No breaches so far' : 'No breaches'}>
          Of the resources that you may read here, none breaks a rule or a guardrail.
        </Empty>
      }
      columns={{
        Resource: ({ name, environment }) => (
          <Prose>
            <Link href={resourceHref(name)} weight="bold">
              {name}
            </Link>
            {environment && <Aside>{environment}</Aside>}
          </Prose>
        ),
        Owner: ({ owner }) => <Prose width={80}>{shortRef(owner)}</Prose>,
        Breaches: ({ breaches }) =>
          breaches.map(({ kind, by, effect, message }) => (
            <Prose key={`${kind} ${by}`} width={260}>
              {kind === 'state' ? 'Not judged' : `${EFFECTS[effect]} ${by}`}
              <Aside>{message}</Aside>
            </Prose>
          )),
      }}
    />
  );
}

/** The resources that today's rules and guardrails would deny or hold, by owner. */
export function Compliance() {
  const [params] = useSearchParams();
  const filter = { owner: params.get('owner') ?? undefined, by: params.get('by') ?? undefined };
  const totals = useQuery(
    rigger => rigger.getCompliance({ ...filter, limit: 1 }),
    [filter],
    ({ pending }) => (pending ? PENDING_MS : REFRESH_MS),
  );
  return (
    <Flex direction="column" gap="4">
      <Panel
        title="Compliance"
        aside={<Text color="secondary">Each resource is judged as if it were created today.</Text>}
      >
        <Flex direction="column" gap="4">
          <Flex role="search" gap="3" style={{ flexWrap: 'wrap' }}>
            <FilterField name="owner" label="Owner" />
            <FilterField name="by" label="Rule or guardrail" />
          </Flex>
          <Loaded query={totals}>
            {report => (
              <>
                <Owners report={report} />
                <Notes report={report} />
              </>
            )}
          </Loaded>
        </Flex>
      </Panel>
      <Panel title="Breaches">
        <Offenders filter={filter} pending={Boolean(totals.value?.pending)} />
      </Panel>
    </Flex>
  );
}
