import { Alert } from '@backstage/ui';
import { useCommand } from '../data/useCommand';
import { ActionButton } from '../parts/ButtonRow';
import { ErrorAlert } from '../parts/ErrorAlert';
import type { ResourceProps } from './props';

const unwritable = {
  gone: 'Rigger can make it again from its revisions. What else it held is not brought back.',
  archived: 'Restoring opens it again, and records what has changed since.',
};

/** Says what happened to the repository behind Rigger's back, and offers to restore it. */
export function RepositoryNotice({ resource, onChange }: ResourceProps) {
  const { busy, error, send } = useCommand();
  const { repo_state: state, repo_differs: differing } = resource;
  if (!state && !differing?.length) return null;
  return (
    <>
      <Alert
        icon
        status="warning"
        title={state ? `The repository is ${state}` : 'The repository differs'}
        description={
          state
            ? `Nothing in the cloud is affected. ${unwritable[state]}`
            : `Nothing was run from the changes to ${differing?.join(', ')}.`
        }
        customActions={
          <ActionButton
            denied={resource.denied?.settings}
            isPending={busy}
            onPress={() => send(rigger => rigger.restoreRepository(resource.id).then(onChange))}
          >
            {state ? 'Restore repository' : 'Restore files'}
          </ActionButton>
        }
      />
      <ErrorAlert error={error} />
    </>
  );
}
