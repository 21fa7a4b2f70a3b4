import { Link } from '@backstage/ui';
import { Progress } from '../batch/Progress';
import { usePages } from '../data/usePages';
import { Empty } from '../parts/Empty';
import { PagedTable, Prose } from '../parts/PagedTable';
import { Panel } from '../parts/Panel';
import { StatusLabel } from '../parts/StatusLabel';
import { When } from '../parts/When';
import { useBatchHref } from '../routes';
import { batchStanding } from '../text/batches';
import { requesterOf } from '../text/names';
import { useAddressTrail } from './address';

/** Rollouts and all other work on many resources, newest first. */
export function Batches() {
  const batchHref = useBatchHref();
  const pages = usePages((rigger, paging) => rigger.listBatches(paging), [], {
    trail: useAddressTrail(),
    refreshMs: 5_000,
  });
  return (
    <Panel title="Batches">
      <PagedTable
        label="Batches"
        pages={pages}
        keyOf={({ id }) => id}
        empty={
          <Empty title="No batches yet">
            Rollouts, files of resources and bulk adoptions will show here.
          </Empty>
        }
        columns={{
          Batch: ({ id, title }) => (
            <Prose>
              <Link href={batchHref(id)} weight="bold">
                {title}
              </Link>
            </Prose>
          ),
          Status: batch => <StatusLabel status={batchStanding(batch)} />,
          Progress: ({ title, counts }) => (
            <Prose width={160}>
              <Progress label={title} counts={counts} />
            </Prose>
          ),
          Requester: batch => <Prose width={80}>{requesterOf(batch)}</Prose>,
          Started: ({ created_at }) => <When stacked time={created_at} />,
        }}
      />
    </Panel>
  );
}
