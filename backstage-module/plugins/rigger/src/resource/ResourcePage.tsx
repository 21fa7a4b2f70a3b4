import { useParams } from 'react-router-dom';
import { Container, Header } from '@backstage/ui';
import { useQuery } from '../data/useQuery';
import { Loaded } from '../parts/Loaded';
import { RunsOf } from '../run/RunsTab';
import { ResourceCard } from './OverviewCard';

/** A resource's card and runs. It needs no entity, so a stack's member always has this page. */
export function ResourcePage() {
  const { id = '' } = useParams();
  const query = useQuery(rigger => rigger.getResource(id), [id]);
  return (
    <>
      <Header title={query.value?.name ?? 'Resource'} />
      <Container pb="6">
        <Loaded query={query}>
          {resource => (
            <>
              <ResourceCard id={resource.id} />
              <RunsOf resourceId={resource.id} />
            </>
          )}
        </Loaded>
      </Container>
    </>
  );
}
