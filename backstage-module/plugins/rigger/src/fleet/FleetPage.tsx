import { useParams } from 'react-router-dom';
import { useRouteRef } from '@backstage/core-plugin-api';
import { Container, Header } from '@backstage/ui';
import { useQuery } from '../data/useQuery';
import { rootRouteRef } from '../routes';
import { Approvals } from './Approvals';
import { Blueprints } from './Blueprints';
import { Discoveries } from './Discoveries';
import { Resources } from './Resources';
import { Strays } from './Strays';

const sections = [
  { id: 'resources', label: 'Resources', Content: Resources },
  { id: 'approvals', label: 'Approvals', Content: Approvals },
  { id: 'blueprints', label: 'Blueprints', Content: Blueprints },
  { id: 'unmanaged', label: 'Unmanaged', Content: Discoveries, forAdmins: true },
  { id: 'strays', label: 'Strays', Content: Strays, forAdmins: true },
];

const BADGE_LIMIT = 99;

/** Every resource, the runs that wait for a person, and what Rigger found in the cloud. */
export function FleetPage() {
  const root = useRouteRef(rootRouteRef)();
  const { section } = useParams();
  const caller = useQuery(rigger => rigger.getCaller(), []).value;
  const waiting = useQuery(
    rigger =>
      rigger.listRuns({ status: 'awaiting_approval', previews: 'false', limit: BADGE_LIMIT }),
    [],
    () => 10_000,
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
      {/* The header measures its tabs once, so it is remade when a label changes. */}
      <Header key={`${badge} ${tabs.length}`} title="Fleet" tabs={tabs} activeTabId={current.id} />
      <Container pb="6">
        <current.Content />
      </Container>
    </>
  );
}
