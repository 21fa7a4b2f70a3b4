import { Alert, Text } from '@backstage/ui';
import { isFinished, type Approval, type Run } from '@rigger/backstage-plugin-common';
import { When } from '../parts/When';
import { issuedBy, shortRef, words } from '../text/names';

/** An owner's yes to their own preview is no approval, which nobody gives themselves. */
function verdict({ kind, decision = 'approved' }: Approval): string {
  return kind === 'confirmation' && decision === 'approved' ? 'Confirmed' : words(decision);
}

/** Whom a run waits for. */
export function awaited({ approval, options, plan, requester }: Run): string {
  if (approval?.kind !== 'review') {
    return `${options.preview ? shortRef(requester) : 'an owner'} to confirm the ${plan ? 'plan' : 'request'}`;
  }
  const open = (approval.reviews ?? []).filter(({ approved_by }) => !approved_by);
  const people = open.map(
    ({ owner, consent, environment }) =>
      `${consent ? 'a member of' : 'an approver for'} ${environment ? `the environment ${environment}` : shortRef(owner)}`,
  );
  return `${people.join(' and ') || 'an approver'}, other than the requester`;
}

function Waiting({ run, approval }: { run: Run; approval: Approval }) {
  const given = (approval.reviews ?? []).flatMap(({ owner, approved_by }) =>
    approved_by ? [`${shortRef(approved_by)} has approved it for ${shortRef(owner)}.`] : [],
  );
  const description = (
    <>
      {[...new Set([...approval.reasons, ...given])].map(line => (
        <div key={line}>{line}</div>
      ))}
      The {run.plan ? 'plan' : 'request'} expires <When time={approval.expires_at} />.
    </>
  );
  return (
    <Alert icon status="warning" title={`Waiting for ${awaited(run)}`} description={description} />
  );
}

/** What a run that ended early has left. */
function Effects({ run: { effects, applied_at, concealed } }: { run: Run }) {
  if (!effects?.length) {
    return applied_at || concealed ? null : <Text as="p">It changed nothing.</Text>;
  }
  return (
    <Alert
      icon
      status="warning"
      title="It had begun to apply"
      description={effects.map(effect => (
        <div key={effect}>{effect}</div>
      ))}
    />
  );
}

/** Why a run waits or failed, and who decided what about it. */
export function RunNotices({ run }: { run: Run }) {
  const { status, approval, error, cancelled_by } = run;
  return (
    <>
      {status === 'awaiting_approval' && approval && <Waiting run={run} approval={approval} />}
      {approval?.decision && (
        <Text as="p" color="secondary">
          {verdict(approval)} by {shortRef(approval.decided_by ?? '')}
          {issuedBy(approval.token_issuers)}
          {approval.comment ? `: ${approval.comment}` : '.'}
        </Text>
      )}
      {cancelled_by && error?.code !== 'superseded' && (
        <Text as="p" color="secondary">
          {status === 'cancelled' ? 'Cancelled by' : 'Cancellation requested by'}{' '}
          {shortRef(cancelled_by)}.
        </Text>
      )}
      {error && error.code !== 'rejected' && (
        <Alert
          icon
          status={status === 'failed' ? 'danger' : 'info'}
          title={run.concealed ? `It ended with the error ${error.code}.` : error.message}
          description={run.concealed ? error.message : error.hint}
        />
      )}
      {isFinished(run) && status !== 'succeeded' && !run.background && <Effects run={run} />}
    </>
  );
}
