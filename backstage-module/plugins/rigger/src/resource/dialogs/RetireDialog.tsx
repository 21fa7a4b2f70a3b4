import { NameDialog } from '../../parts/NameDialog';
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

export function DestroyDialog(props: DialogProps) {
  return <RetireDialog {...props} action="destroy" />;
}

export function ReleaseDialog(props: DialogProps) {
  return <RetireDialog {...props} action="release" />;
}
