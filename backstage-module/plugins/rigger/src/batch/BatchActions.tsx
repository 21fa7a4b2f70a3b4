import { useState } from 'react';
import useUpdateEffect from 'react-use/esm/useUpdateEffect';
import { Text, TextField } from '@backstage/ui';
import {
  isFinished,
  riggerApprovePermission,
  riggerChangePermission,
  type Batch,
} from '@rigger/backstage-plugin-common';
import { useCommand, type Command } from '../data/useCommand';
import { ActionButton, ButtonRow } from '../parts/ButtonRow';
import { ErrorAlert } from '../parts/ErrorAlert';
import { FormDialog } from '../parts/FormDialog';
import { awaitedBy, brokenIn } from '../text/batches';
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
  if (isFinished(batch) || batch.cancelled_by) return null;

  const waiting = !!awaitedBy(batch);
  const review = waiting && approval?.kind === 'review';
  const halted = status === 'paused' || status === 'stopped';
  // Only a rollout gives an item a second turn.
  const broken = batch.kind === 'rollout' ? brokenIn(batch).map(({ name }) => name) : [];
  const those = broken.length === 1 ? broken[0] : count(broken.length, 'resource');
  const begun = (batch.items ?? []).some(item => item.run_id);
  const cancel = begun ? 'Cancel the rest' : 'Cancel the batch';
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
      // One that waits for its requester stands still anyway.
      shown: !halted && (status !== 'awaiting_approval' || review),
      command: rigger => rigger.pauseBatch(id),
    },
    {
      id: 'resume',
      label: broken.length ? `Retry ${those} and resume` : 'Resume',
      shown: halted,
      command: rigger => rigger.resumeBatch(id),
    },
    {
      id: 'skip',
      label: `Skip ${those} and resume`,
      shown: halted && broken.length > 0,
      command: rigger => rigger.resumeBatch(id, broken),
    },
    {
      id: 'cancel',
      label: cancel,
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
            permission={
              review && ['approve', 'reject'].includes(action.id)
                ? riggerApprovePermission
                : riggerChangePermission
            }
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
          title={cancel}
          submitLabel={cancel}
          closeLabel="Back"
          destructive
          onSubmit={rigger => rigger.cancelBatch(id, comment).finally(onChange)}
          onClose={() => setCancelling(false)}
        >
          <Text as="p">
            Nothing more starts{active > 0 && `, and Rigger cancels ${count(active, 'active run')}`}
            . What is done stays done. A cancelled batch cannot be resumed.
          </Text>
          <TextField label="Reason" maxLength={1000} value={comment} onChange={setComment} />
        </FormDialog>
      )}
    </>
  );
}
