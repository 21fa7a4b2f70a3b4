import { useLocation, useSearchParams } from 'react-router-dom';
import { ForEntity } from '../parts/ForEntity';
import { RunBrowser } from './RunBrowser';

/** The CI/CD tab of an entity. */
export function RunsTab() {
  const { pathname } = useLocation();
  const [params] = useSearchParams();
  return (
    <ForEntity>
      {resourceId => (
        <RunBrowser
          resourceId={resourceId}
          runId={params.get('run') ?? undefined}
          hrefOf={run => `${pathname}?${new URLSearchParams({ run })}`}
        />
      )}
    </ForEntity>
  );
}
