import { Alert } from '@backstage/ui';
import { useCommand } from '../data/useCommand';
import { ActionButton } from '../parts/ButtonRow';
import { ErrorAlert } from '../parts/ErrorAlert';
import type { ResourceProps } from './props';

/** Says which managed files were changed behind Rigger's back, and offers to rewrite them. */
export function RepositoryNotice({ resource, onChange }: ResourceProps) {
  const { busy, error, send } = useCommand();
  if (!resource.repo_differs?.length) return null;
  return (
    <>
      <Alert
        icon
        status="warning"
        title="The repository differs"
        description={`Nothing was run from the changes to ${resource.repo_differs.join(', ')}.`}
        customActions={
          <ActionButton
            denied={resource.denied?.settings}
            isPending={busy}
            onPress={() => send(rigger => rigger.restoreRepository(resource.id).then(onChange))}
          >
            Restore files
          </ActionButton>
        }
      />
      <ErrorAlert error={error} />
    </>
  );
}
