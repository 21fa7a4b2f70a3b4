import { useSearchParams } from 'react-router-dom';
import { Flex, Link, Select } from '@backstage/ui';
import type { AuditEntry, AuditFilter } from '@rigger/backstage-plugin-common';
import { usePages } from '../data/usePages';
import { FilterField, useAddressTrail, useSetFilter } from '../fleet/address';
import { chosen } from '../fleet/filter';
import { Empty } from '../parts/Empty';
import { Aside, PagedTable, Prose } from '../parts/PagedTable';
import { Panel } from '../parts/Panel';
import { When } from '../parts/When';
import { useRunHref } from '../routes';
import { shortRef, words } from '../text/names';
import { Webhooks } from './Webhooks';

const ALL = '*';
const OUTCOMES = ['succeeded', 'failed', 'cancelled', 'denied'];
const FIELDS = {
  actor: 'Actor',
  resource: 'Resource',
  owner: 'Owner',
  action: 'Action',
  run_id: 'Run',
};

function Filters({ outcome }: AuditFilter) {
  const set = useSetFilter();
  return (
    <Flex role="search" align="end" gap="3" pb="3" style={{ flexWrap: 'wrap' }}>
      {Object.entries(FIELDS).map(([name, label]) => (
        <FilterField key={name} name={name} label={label} />
      ))}
      <Select
        label="Outcome"
        style={{ flex: '1 1 140px' }}
        value={outcome ?? ALL}
        onChange={id => set('outcome', id === ALL ? '' : String(id))}
        options={[{ id: ALL, label: 'All' }, ...OUTCOMES.map(id => ({ id, label: words(id) }))]}
      />
    </Flex>
  );
}

function Subject({ entry: { resource, run_id, owner } }: { entry: AuditEntry }) {
  const runHref = useRunHref();
  return (
    <Prose width={100}>
      {run_id ? <Link href={runHref(run_id)}>{resource}</Link> : resource}
      {owner && <Aside>{shortRef(owner)}</Aside>}
    </Prose>
  );
}

/** A whole digest is wider than a phone, so it shows only when pointed at. */
function Detail({ entry: { detail } }: { entry: AuditEntry }) {
  const short = detail?.replace(/\b([0-9a-f]{12})[0-9a-f]{28,}\b/g, '$1…');
  return (
    <Prose width={200}>{short === detail ? detail : <span title={detail}>{short}</span>}</Prose>
  );
}

function Proof({ entry }: { entry: AuditEntry }) {
  const { plan_digest: digest, guardrails_version: version, requester } = entry;
  return (
    <Prose>
      {entry.approvals?.map(given => (
        <div key={`${given.by} ${given.for} ${given.plan_digest}`} title={given.plan_digest}>
          Approved by {shortRef(given.by)}
          {given.for && ` for ${shortRef(given.for)}`}
        </div>
      ))}
      {requester && requester !== entry.actor && <Aside>Asked by {shortRef(requester)}</Aside>}
      {digest && (
        <Aside>
          <span title={digest}>Plan {digest.slice(0, 12)}</span>
        </Aside>
      )}
      {version && <Aside>Guardrails version {version}</Aside>}
    </Prose>
  );
}

/** Who asked, approved or was denied what, and how it ended. The filters live in the page's address. */
export function Audit() {
  const [params] = useSearchParams();
  const filter: AuditFilter = {
    ...Object.fromEntries(Object.keys(FIELDS).map(name => [name, chosen(params, name)])),
    outcome: OUTCOMES.find(outcome => outcome === chosen(params, 'outcome')),
  };
  const pages = usePages((rigger, paging) => rigger.listAudit({ ...filter, ...paging }), [filter], {
    trail: useAddressTrail(),
  });
  return (
    <Flex direction="column" gap="4">
      <Webhooks />
      <Panel title="Audit record">
        <Filters {...filter} />
        <PagedTable
          label="Audit record"
          pages={pages}
          keyOf={({ id }) => String(id)}
          empty={<Empty title="No entries">Nothing in the record matches.</Empty>}
          columns={{
            Action: ({ action, outcome, code }) => (
              <Prose width={120}>
                {action}
                {outcome && <Aside>{words(outcome) + (code ? `: ${code}` : '')}</Aside>}
              </Prose>
            ),
            When: ({ time }) => <When stacked time={time} />,
            Actor: ({ actor, via }) => (
              <Prose width={80}>
                {shortRef(actor)} {via && <Aside>via {via}</Aside>}
              </Prose>
            ),
            Resource: entry => <Subject entry={entry} />,
            Detail: entry => <Detail entry={entry} />,
            Proof: entry => <Proof entry={entry} />,
          }}
        />
      </Panel>
    </Flex>
  );
}
