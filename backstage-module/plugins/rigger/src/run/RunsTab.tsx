import { useLocation, useSearchParams } from 'react-router-dom';
import { ForEntity } from '../parts/ForEntity';
import { RunBrowser } from './RunBrowser';

/** A resource's runs, with the chosen one kept in the page's address. */
export function RunsOf({ resourceId }: { resourceId: string }) {
  const { pathname } = useLocation();
  const [params] = useSearchParams();
  return (
    <RunBrowser
      resourceId={resourceId}
      runId={params.get('run') ?? undefined}
      hrefOf={run => `${pathname}?${new URLSearchParams({ run })}`}
    />
  );
}

/** The CI/CD tab of an entity. */
export function RunsTab() {
  return <ForEntity>{resourceId => <RunsOf resourceId={resourceId} />}</ForEntity>;
}
