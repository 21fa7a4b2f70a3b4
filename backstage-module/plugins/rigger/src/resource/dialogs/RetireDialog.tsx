import { useQuery } from '../../data/useQuery';
import { Loaded } from '../../parts/Loaded';
import { NameDialog } from '../../parts/NameDialog';
import { Teardown } from '../../stack/Teardown';
import { request, type DialogProps } from '../props';

function RetireDialog({ action, ...props }: DialogProps & { action: 'destroy' | 'release' }) {
  return (
    <NameDialog
      action={action}
      name={props.resource.name}
      onSubmit={request(props, { action })}
      onClose={props.onClose}
    />
  );
}

/** One confirmation covers every member, so it cannot be given before they are listed. */
function DestroyStackDialog(props: DialogProps) {
  const { name } = props.resource;
  const query = useQuery(rigger => rigger.forecast({ action: 'destroy', name }), [name], 5_000);
  return (
    <NameDialog
      action="destroy"
      name={name}
      possible={query.value?.problems.length === 0}
      onSubmit={request(props, { action: 'destroy' })}
      onClose={props.onClose}
    >
      <Loaded query={query}>{forecast => <Teardown forecast={forecast} />}</Loaded>
    </NameDialog>
  );
}

export function DestroyDialog(props: DialogProps) {
  if (props.resource.members) return <DestroyStackDialog {...props} />;
  return <RetireDialog {...props} action="destroy" />;
}

export function ReleaseDialog(props: DialogProps) {
  return <RetireDialog {...props} action="release" />;
}
