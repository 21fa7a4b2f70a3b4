import { Alert } from '@backstage/ui';
import { useCommand } from '../data/useCommand';
import { ActionButton } from '../parts/ButtonRow';
import { ErrorAlert } from '../parts/ErrorAlert';
import { preview, type ResourceProps } from './props';

/** Says that an output which the resource refers to has changed since it was applied. */
export function ReferenceNotice(props: ResourceProps) {
  const { stale_references: stale = [], references = {}, active_run_id, denied } = props.resource;
  const { busy, error, send } = useCommand();
  if (stale.length === 0 || active_run_id) return null;
  const update = () => send(preview(props, {}));
  return (
    <>
      <Alert
        icon
        status="warning"
        title={`${stale.map(input => references[input]).join(', ')} changed.`}
        description={`Until this is applied, it keeps the old value of ${stale.join(', ')}.`}
        customActions={
          <ActionButton denied={denied?.apply} isPending={busy} onPress={update}>
            Preview the update
          </ActionButton>
        }
      />
      <ErrorAlert error={error} />
    </>
  );
}
