import { Notice } from './Notice';
import type { ResourceProps } from './props';

const unwritable = {
  gone: 'Rigger can make it again from its revisions. What else it held is not brought back.',
  archived: 'Restoring opens it again, and records what has changed since.',
};

/** Says what happened to the repository behind Rigger's back, and offers to restore it. */
export function RepositoryNotice({ resource, onChange }: ResourceProps) {
  const { repo_state: state, repo_differs: differing } = resource;
  if (!state && !differing?.length) return null;
  return (
    <Notice
      status="warning"
      title={state ? `The repository is ${state}` : 'The repository differs'}
      description={
        state
          ? `Nothing in the cloud is affected. ${unwritable[state]}`
          : `Nothing was run from the changes to ${differing?.join(', ')}.`
      }
      label={state ? 'Restore repository' : 'Restore files'}
      denied={resource.denied?.settings}
      command={rigger => rigger.restoreRepository(resource.id).then(onChange)}
    />
  );
}
