import { useState } from 'react';
import useUpdateEffect from 'react-use/esm/useUpdateEffect';
import { TextField } from '@backstage/ui';
import {
  isFinished,
  riggerApprovePermission,
  riggerChangePermission,
  type Run,
  type Submission,
} from '@rigger/backstage-plugin-common';
import { useCommand, type Command } from '../data/useCommand';
import { ActionButton, ButtonRow } from '../parts/ButtonRow';
import { ErrorAlert } from '../parts/ErrorAlert';
import { NameDialog } from '../parts/NameDialog';

interface RunActionsProps {
  run: Run;
  onChange: () => void;
  onRetried: (submission: Submission) => void;
}

/** Approve, reject, cancel and retry, as far as each makes sense for the run's status. */
export function RunActions({ run, onChange, onRetried }: RunActionsProps) {
  const { busy, error, send, clear } = useCommand();
  // A refusal was of the run as it stood, and the page now says how it has moved on.
  useUpdateEffect(clear, [run.status]);
  const [comment, setComment] = useState('');
  const [naming, setNaming] = useState(false);
  const retiring = run.action === 'destroy' || run.action === 'release' ? run.action : undefined;
  const retry: Command = rigger => rigger.retryRun(run.id).then(onRetried);
  const waiting = run.status === 'awaiting_approval';
  const review = waiting && run.approval?.kind === 'review';
  // The digest is that of the question on the screen, so nobody approves what they have not seen.
  // A consent has one of its own, with or without a plan.
  const decision = { plan_digest: run.approval?.plan_digest, comment };

  const actions: { id: string; label: string; shown: boolean; command: Command }[] = [
    {
      id: 'approve',
      label: review ? 'Approve' : 'Confirm',
      shown: waiting,
      command: rigger => rigger.approveRun(run.id, decision),
    },
    {
      id: 'reject',
      label: 'Reject',
      shown: review,
      command: rigger => rigger.rejectRun(run.id, decision),
    },
    {
      id: 'cancel',
      label: 'Cancel run',
      // Why a reviewer may not cancel would read as a reason why they may not approve.
      shown: !isFinished(run) && !(review && !run.denied?.approve && run.denied?.cancel),
      command: rigger => rigger.cancelRun(run.id, waiting ? comment : ''),
    },
    {
      id: 'retry',
      label: 'Retry',
      shown: run.status === 'failed' || run.status === 'cancelled',
      command: retiring ? async () => setNaming(true) : retry,
    },
  ];
  const offered = actions.filter(({ shown }) => shown);
  if (offered.length === 0) return null;

  return (
    <>
      {waiting && offered.some(({ id }) => !run.denied?.[id]) && (
        <TextField label="Comment" maxLength={1000} value={comment} onChange={setComment} />
      )}
      <ButtonRow reasons={offered.map(({ id }) => run.denied?.[id])}>
        {offered.map(({ id, label, command }) => (
          <ActionButton
            permission={
              review && ['approve', 'reject'].includes(id)
                ? riggerApprovePermission
                : riggerChangePermission
            }
            key={id}
            variant={id === 'approve' ? 'primary' : 'secondary'}
            denied={run.denied?.[id]}
            isDisabled={busy}
            onPress={() => send(rigger => command(rigger).finally(onChange))}
          >
            {label}
          </ActionButton>
        ))}
      </ButtonRow>
      <ErrorAlert error={error} />
      {naming && retiring && (
        <NameDialog
          action={retiring}
          name={run.resource_name}
          onSubmit={retry}
          onClose={() => setNaming(false)}
        />
      )}
    </>
  );
}
