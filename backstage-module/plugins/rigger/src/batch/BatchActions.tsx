import { useState } from 'react';
import useUpdateEffect from 'react-use/esm/useUpdateEffect';
import { Text, TextField } from '@backstage/ui';
import { isFinished, type Batch } from '@rigger/backstage-plugin-common';
import { useCommand, type Command } from '../data/useCommand';
import { ActionButton, ButtonRow } from '../parts/ButtonRow';
import { ErrorAlert } from '../parts/ErrorAlert';
import { FormDialog } from '../parts/FormDialog';
import { awaitedBy } from '../text/batches';
import { count } from '../text/names';

interface BatchAction {
  /** The key in `denied` that governs it. */
  id: string;
  label: string;
  shown: boolean;
  command: Command;
}

/** Approve, reject, pause, resume and cancel, as far as each makes sense for the batch's status. */
export function BatchActions({ batch, onChange }: { batch: Batch; onChange: () => void }) {
  const { id, status, approval, denied } = batch;
  const { busy, error, send, clear } = useCommand();
  // A refusal was of the batch as it stood, and the page now says how it has moved on.
  useUpdateEffect(clear, [status]);
  const [comment, setComment] = useState('');
  const [cancelling, setCancelling] = useState(false);
  if (isFinished(batch)) return null;

  const waiting = !!awaitedBy(batch);
  const review = waiting && approval?.kind === 'review';
  const halted = status === 'paused' || status === 'stopped';
  const failed = (batch.items ?? []).filter(item => item.status === 'failed').map(i => i.name);
  // The digest is that of the question on the screen, so nobody approves what they have not seen.
  const decision = { plan_digest: approval?.plan_digest, comment };
  const actions: BatchAction[] = [
    {
      id: 'approve',
      label: review ? 'Approve' : 'Confirm',
      shown: waiting,
      command: rigger => rigger.approveBatch(id, decision),
    },
    {
      id: 'reject',
      label: 'Reject',
      shown: review,
      command: rigger => rigger.rejectBatch(id, decision),
    },
    {
      id: 'pause',
      label: 'Pause',
      shown: status === 'running',
      command: rigger => rigger.pauseBatch(id),
    },
    {
      id: 'resume',
      label: failed.length ? `Retry ${failed.length} failed and resume` : 'Resume',
      shown: halted,
      command: rigger => rigger.resumeBatch(id),
    },
    {
      id: 'skip',
      label: `Skip ${failed.length} failed and resume`,
      shown: halted && failed.length > 0,
      command: rigger => rigger.resumeBatch(id, failed),
    },
    {
      id: 'cancel',
      label: 'Cancel the rest',
      shown: true,
      command: async () => setCancelling(true),
    },
  ];
  // Why a reviewer may not steer the batch would read as a reason why they may not approve.
  const reviewing = review && !denied?.approve;
  const offered = actions.filter(action => action.shown && !(reviewing && denied?.[action.id]));
  const active = batch.counts.running ?? 0;

  return (
    <>
      {reviewing && (
        <TextField label="Comment" maxLength={1000} value={comment} onChange={setComment} />
      )}
      <ButtonRow reasons={offered.map(action => denied?.[action.id])}>
        {offered.map(action => (
          <ActionButton
            key={action.id}
            variant={action.id === 'approve' ? 'primary' : 'secondary'}
            denied={denied?.[action.id]}
            isDisabled={busy}
            onPress={() => send(rigger => action.command(rigger).finally(onChange))}
          >
            {action.label}
          </ActionButton>
        ))}
      </ButtonRow>
      <ErrorAlert error={error} />
      {cancelling && (
        <FormDialog
          title={`Cancel the rest of "${batch.title}"`}
          submitLabel="Cancel the rest"
          closeLabel="Back"
          destructive
          onSubmit={rigger => rigger.cancelBatch(id).finally(onChange)}
          onClose={() => setCancelling(false)}
        >
          <Text as="p">
            Nothing more starts{active > 0 && `, and Rigger cancels ${count(active, 'active run')}`}
            . What is done stays done. A cancelled batch cannot be resumed.
          </Text>
        </FormDialog>
      )}
    </>
  );
}
