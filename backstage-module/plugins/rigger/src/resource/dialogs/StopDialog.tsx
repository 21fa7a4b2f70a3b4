import { Text } from '@backstage/ui';
import { FormDialog } from '../../parts/FormDialog';
import { billed, monthly } from '../../text/money';
import { request, type DialogProps } from '../props';

/** Asks before it interrupts whatever runs on an instance. */
export function StopDialog(props: DialogProps) {
  const { cost } = props.resource;
  return (
    <FormDialog
      title={`Stop ${props.resource.name}`}
      submitLabel="Stop"
      onSubmit={request(props, { action: 'stop' })}
      onClose={props.onClose}
    >
      <Text as="p">
        The instance keeps its id and its disk. Its public address may change when it starts again.
      </Text>
      {cost && (
        <Text as="p">
          Its cost goes from {monthly(cost)} to {monthly(billed({ cost, power: 'stopped' }))}.
        </Text>
      )}
    </FormDialog>
  );
}
