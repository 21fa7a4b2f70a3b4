import { Alert, Text } from '@backstage/ui';
import type { Approval, Run } from '@rigger/backstage-plugin-common';
import { When } from '../parts/When';
import { shortRef, words } from '../text/names';

/** An owner's yes to their own preview is no approval, which nobody gives themselves. */
function verdict({ kind, decision = 'approved' }: Approval): string {
  return kind === 'confirmation' && decision === 'approved' ? 'Confirmed' : words(decision);
}

function Waiting({ approval }: { approval: Approval }) {
  const title =
    approval.kind === 'review'
      ? 'Waiting for an approver other than the requester'
      : 'Waiting for an owner to confirm the plan';
  const description = (
    <>
      {approval.reasons.map(reason => (
        <div key={reason}>{reason}</div>
      ))}
      The plan expires <When time={approval.expires_at} />.
    </>
  );
  return <Alert icon status="warning" title={title} description={description} />;
}

/** Why a run waits or failed, and who decided what about it. */
export function RunNotices({ run: { status, approval, error, cancelled_by } }: { run: Run }) {
  return (
    <>
      {status === 'awaiting_approval' && approval && <Waiting approval={approval} />}
      {approval?.decision && (
        <Text as="p" color="secondary">
          {verdict(approval)} by {shortRef(approval.decided_by ?? '')}
          {approval.comment ? `: ${approval.comment}` : '.'}
        </Text>
      )}
      {cancelled_by && (
        <Text as="p" color="secondary">
          {status === 'cancelled' ? 'Cancelled by' : 'Cancellation requested by'}{' '}
          {shortRef(cancelled_by)}.
        </Text>
      )}
      {error && (
        <Alert
          icon
          status={status === 'failed' ? 'danger' : 'info'}
          title={error.message}
          description={error.hint}
        />
      )}
    </>
  );
}
