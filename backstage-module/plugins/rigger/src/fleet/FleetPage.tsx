import { useParams } from 'react-router-dom';
import { useRouteRef } from '@backstage/core-plugin-api';
import { Container, Header } from '@backstage/ui';
import { makeStyles } from '@material-ui/core/styles';
import { useQuery } from '../data/useQuery';
import { NARROW } from '../parts/narrow';
import { rootRouteRef } from '../routes';
import { Approvals } from './Approvals';
import { Batches } from './Batches';
import { Blueprints } from './Blueprints';
import { Discoveries } from './Discoveries';
import { Resources } from './Resources';
import { Strays } from './Strays';

const sections = [
  { id: 'resources', label: 'Resources', Content: Resources },
  { id: 'approvals', label: 'Approvals', Content: Approvals },
  { id: 'batches', label: 'Batches', Content: Batches },
  { id: 'blueprints', label: 'Blueprints', Content: Blueprints },
  { id: 'unmanaged', label: 'Unmanaged', Content: Discoveries, forAdmins: true },
  { id: 'strays', label: 'Strays', Content: Strays, forAdmins: true },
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

const BADGE_LIMIT = 99;

/** Every resource, the runs that wait for a person, and what Rigger found in the cloud. */
export function FleetPage() {
  const classes = useStyles();
  const root = useRouteRef(rootRouteRef)();
  const { section } = useParams();
  const caller = useQuery(rigger => rigger.getCaller(), []).value;
  const waiting = useQuery(
    rigger =>
      rigger.listRuns({ status: 'awaiting_approval', previews: 'false', limit: BADGE_LIMIT }),
    [],
    10_000,
  ).value;
  const badge =
    waiting?.items.length && ` (${waiting.items.length}${waiting.next_cursor ? '+' : ''})`;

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
