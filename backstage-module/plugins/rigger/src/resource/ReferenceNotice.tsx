import { Alert } from '@backstage/ui';
import { ownValue } from '@rigger/backstage-plugin-common';
import { useCommand } from '../data/useCommand';
import { ActionButton } from '../parts/ButtonRow';
import { ErrorAlert } from '../parts/ErrorAlert';
import { preview, type ResourceProps } from './props';

/** Says that outputs which the resource refers to have gone, and offers to keep their last values. */
function BrokenNotice({ broken, ...props }: ResourceProps & { broken: string[] }) {
  const { references = {}, inputs, denied } = props.resource;
  const { busy, error, send } = useCommand();
  const values = broken.map(input => [input, ownValue(inputs, input)]);
  const ended = broken.map(input => [input, '']);
  const keep = () =>
    send(
      preview(props, { inputs: Object.fromEntries(values), references: Object.fromEntries(ended) }),
    );
  // The portal cannot read a secret, so it cannot send one back.
  const keepable = values.every(([, value]) => value !== undefined);
  const sources = broken.map(input => references[input]).join(', ');
  return (
    <>
      <Alert
        icon
        status="danger"
        title={`The reference to ${sources} is broken.`}
        description={`That output is gone or has become sensitive. Nothing can be applied until you give ${broken.join(', ')} another source or value under Edit inputs, or end the reference.`}
        customActions={
          keepable && (
            <ActionButton denied={denied?.apply} isPending={busy} onPress={keep}>
              End it and keep the value
            </ActionButton>
          )
        }
      />
      <ErrorAlert error={error} />
    </>
  );
}

/** Says that an output which the resource refers to has changed or gone since it was applied. */
export function ReferenceNotice(props: ResourceProps) {
  const { stale_references: stale = [], references = {}, active_run_id, denied } = props.resource;
  const { busy, error, send } = useCommand();
  const broken = props.resource.broken_references ?? [];
  if (active_run_id) return null;
  if (broken.length > 0) return <BrokenNotice {...props} broken={broken} />;
  if (stale.length === 0) return null;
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
