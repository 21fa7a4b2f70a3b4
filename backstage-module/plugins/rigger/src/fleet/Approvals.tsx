import { Link } from '@backstage/ui';
import { usePages } from '../data/usePages';
import { Empty } from '../parts/Empty';
import { Aside, PagedTable, Prose } from '../parts/PagedTable';
import { Panel } from '../parts/Panel';
import { When } from '../parts/When';
import { useRunHref } from '../routes';
import { planTotals } from '../text/diff';
import { costChange } from '../text/money';
import { requesterOf, shortRef, titleOf } from '../text/names';
import { awaited } from '../text/runs';
import { useAddressTrail } from './address';

/** The runs that wait for a person, previews aside. Each is decided on its own page. */
export function Approvals() {
  const runHref = useRunHref();
  const pages = usePages(
    (rigger, paging) =>
      rigger.listRuns({ status: 'awaiting_approval', previews: 'false', ...paging }),
    [],
    { trail: useAddressTrail() },
  );
  return (
    <Panel title="Waiting for a decision">
      <PagedTable
        label="Approvals"
        pages={pages}
        keyOf={({ id }) => id}
        empty={<Empty title="Nothing is waiting">Runs that need a decision will show here.</Empty>}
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
              {run.approval?.reasons.join(' ')} <Aside>For {awaited(run)}</Aside>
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
    </Panel>
  );
}
