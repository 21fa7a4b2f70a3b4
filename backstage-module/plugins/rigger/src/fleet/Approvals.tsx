import { Flex, Link } from '@backstage/ui';
import type { Paging, RiggerClient } from '@rigger/backstage-plugin-common';
import { usePages } from '../data/usePages';
import { Empty } from '../parts/Empty';
import { Aside, PagedTable, Prose } from '../parts/PagedTable';
import { Panel } from '../parts/Panel';
import { When } from '../parts/When';
import { useBatchHref, useRunHref } from '../routes';
import { awaitedBy, countWords } from '../text/batches';
import { planTotals } from '../text/diff';
import { costChange } from '../text/money';
import { requesterOf, shortRef, titleOf } from '../text/names';
import { awaited } from '../text/runs';
import { useAddressTrail } from './address';

/** The runs that wait for a person. A batch or a stack asks for its own, and a preview is its requester's. */
export function waitingRuns(rigger: RiggerClient, paging: Paging) {
  return rigger.listRuns({
    status: 'awaiting_approval',
    previews: 'false',
    items: 'false',
    ...paging,
  });
}

/** The batches that wait for a person, but for previews that their requester has yet to confirm. */
export async function waitingBatches(rigger: RiggerClient, paging: Paging) {
  const page = await rigger.listBatches({ waiting: true, ...paging });
  const items = page.items.filter(
    ({ preview, approval, counts }) =>
      !preview || approval?.kind === 'review' || counts.awaiting_approval,
  );
  return { ...page, items };
}

/** A batch may have a reason for each of its items, and a run for each finding. */
const MOST_REASONS = 3;

function Reasons({ reasons }: { reasons?: string[] }) {
  const lines = [...new Set(reasons)];
  return (
    <>
      {lines.slice(0, MOST_REASONS).map(line => (
        <div key={line}>{line}</div>
      ))}
      {lines.length > MOST_REASONS && <div>And {lines.length - MOST_REASONS} more.</div>}
    </>
  );
}

/** Everything that waits for a person. Each is decided on its own page. */
export function Approvals() {
  const runHref = useRunHref();
  const batchHref = useBatchHref();
  const runs = usePages(waitingRuns, [], { trail: useAddressTrail() });
  const batches = usePages(waitingBatches, []);
  const anyBatch = !!batches.value?.items.length || batches.number > 1 || !!batches.next;
  return (
    <Panel title="Waiting for a decision">
      <Flex direction="column" gap="4">
        {/* When the runs have failed too, their alert says it all. */}
        {(anyBatch || (batches.error && !runs.error)) && (
          <PagedTable
            label="Waiting batches"
            pages={batches}
            keyOf={({ id }) => id}
            empty={null}
            columns={{
              Batch: ({ id, title, counts }) => (
                <Prose>
                  <Link href={batchHref(id)} weight="bold">
                    {title}
                  </Link>
                  <Aside>{countWords(counts)}</Aside>
                </Prose>
              ),
              Requester: batch => <Prose width={80}>{requesterOf(batch)}</Prose>,
              Why: batch => (
                <Prose>
                  <Reasons reasons={batch.approval?.reasons} />
                  <Aside>For {awaitedBy(batch)}</Aside>
                </Prose>
              ),
              Cost: batch => <Prose>{costChange(batch)}</Prose>,
              Expires: ({ approval }) => approval && <When stacked time={approval.expires_at} />,
            }}
          />
        )}
        <PagedTable
          label="Approvals"
          pages={runs}
          keyOf={({ id }) => id}
          empty={
            !anyBatch && (
              <Empty title="Nothing is waiting">
                Runs and batches that need a decision will show here.
              </Empty>
            )
          }
          columns={{
            Run: run => (
              <Prose>
                <Link href={runHref(run.id)} weight="bold">
                  {run.resource_name}: {titleOf(run)}
                </Link>
              </Prose>
            ),
            Owner: ({ owner }) => <Prose width={70}>{shortRef(owner)}</Prose>,
            Requester: run => <Prose width={80}>{requesterOf(run)}</Prose>,
            Why: run => (
              <Prose>
                <Reasons reasons={run.approval?.reasons} />
                <Aside>For {awaited(run)}</Aside>
              </Prose>
            ),
            Plan: ({ plan, asks }) => (
              <Prose>
                <div>{plan ? planTotals(plan, asks) : 'No plan yet'}</div>
                {plan && costChange(plan)}
              </Prose>
            ),
            Expires: ({ approval }) => approval && <When stacked time={approval.expires_at} />,
          }}
        />
      </Flex>
    </Panel>
  );
}
