import { Alert } from '@backstage/ui';
import { useCommand } from '../data/useCommand';
import { ActionButton } from '../parts/ButtonRow';
import { ErrorAlert } from '../parts/ErrorAlert';
import { arrange, type ResourceProps } from './props';

/** Says, before anyone edits it by hand, that a tool declares the resource. */
export function ManagedNotice(props: ResourceProps) {
  const { managed_by: tool, denied } = props.resource;
  const { busy, error, send } = useCommand();
  if (!tool) return null;
  const forget = () => send(arrange(props, { managed_by: '' }));

  return (
    <>
      <Alert
        icon
        status="info"
        title={`Managed by ${tool}`}
        description="Make changes there. It may undo one that is made here, or create the resource again."
        customActions={
          <ActionButton denied={denied?.settings} isPending={busy} onPress={forget}>
            Manage here instead
          </ActionButton>
        }
      />
      <ErrorAlert error={error} />
    </>
  );
}
