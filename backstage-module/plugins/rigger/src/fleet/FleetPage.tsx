import { useParams } from 'react-router-dom';
import { useRouteRef } from '@backstage/core-plugin-api';
import { Container, Header } from '@backstage/ui';
import { makeStyles } from '@material-ui/core/styles';
import { Audit } from '../audit/Audit';
import { useQuery } from '../data/useQuery';
import { NARROW } from '../parts/narrow';
import { rootRouteRef } from '../routes';
import { Workers } from '../workers/Workers';
import { Approvals, waitingBatches, waitingRuns } from './Approvals';
import { Batches } from './Batches';
import { Blueprints } from './Blueprints';
import { Compliance } from './Compliance';
import { Discoveries } from './Discoveries';
import { Resources } from './Resources';
import { Strays } from './Strays';

const sections = [
  { id: 'resources', label: 'Resources', Content: Resources },
  { id: 'approvals', label: 'Approvals', Content: Approvals },
  { id: 'batches', label: 'Batches', Content: Batches },
  { id: 'blueprints', label: 'Blueprints', Content: Blueprints },
  { id: 'compliance', label: 'Compliance', Content: Compliance },
  { id: 'unmanaged', label: 'Unmanaged', Content: Discoveries, forAdmins: true },
  { id: 'strays', label: 'Strays', Content: Strays, forAdmins: true },
  { id: 'workers', label: 'Workers', Content: Workers, forAdmins: true },
  { id: 'audit', label: 'Audit', Content: Audit, forAdmins: true },
];

const useStyles = makeStyles({
  header: {
    [NARROW]: {
      '& .bui-HeaderNavList': { flexWrap: 'wrap' },
      // The header's own mark knows only one row.
      '& .bui-HeaderNavActive': { display: 'none' },
      '& [aria-current=page]': { textDecoration: 'underline', textUnderlineOffset: 8 },
    },
  },
});

const BADGE = { limit: 99 };

/** Every resource, what waits for a person, and what Rigger found in the cloud. */
export function FleetPage() {
  const classes = useStyles();
  const root = useRouteRef(rootRouteRef)();
  const { section } = useParams();
  const caller = useQuery(rigger => rigger.getCaller(), []).value;
  const waiting = useQuery(
    rigger => Promise.all([waitingRuns(rigger, BADGE), waitingBatches(rigger, BADGE)]),
    [],
    10_000,
  ).value;
  const total = waiting?.reduce((sum, { items }) => sum + items.length, 0);
  const badge = total && ` (${total}${waiting?.some(page => page.next_cursor) ? '+' : ''})`;

  const current = sections.find(({ id }) => id === section) ?? sections[0];
  const tabs = sections
    .filter(({ forAdmins }) => !forAdmins || caller?.admin)
    .map(({ id, label }) => ({
      id,
      label: id === 'approvals' && badge ? label + badge : label,
      href: id === 'resources' ? root : `${root}/${id}`,
    }));
  return (
    <>
      <div className={classes.header}>
        {/* The header measures its tabs once, so it is remade when a label changes. */}
        <Header
          key={`${badge} ${tabs.length}`}
          title="Fleet"
          tabs={tabs}
          activeTabId={current.id}
        />
      </div>
      <Container pb="6">
        <current.Content />
      </Container>
    </>
  );
}
