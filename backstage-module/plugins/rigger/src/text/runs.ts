import type { Approval, Run } from '@rigger/backstage-plugin-common';
import { issuedBy, shortRef, words } from './names';
import { exactTime } from './time';

/** An owner's yes to their own preview is no approval, which nobody gives themselves. */
export function verdict({ kind, decision = 'approved' }: Approval): string {
  return kind === 'confirmation' && decision === 'approved' ? 'Confirmed' : words(decision);
}

/** Whom a run waits for. */
export function awaited({ approval, options, plan, requester }: Run): string {
  if (approval?.kind !== 'review') {
    return `${options.preview ? shortRef(requester) : 'an owner'} to confirm the ${plan ? 'plan' : 'request'}`;
  }
  return reviewers(approval);
}

/** Whose review is still missing. */
export function reviewers(approval: Approval): string {
  const open = (approval.reviews ?? []).filter(({ approved_by }) => !approved_by);
  const people = open.map(
    ({ owner, consent, secrets, environment, needed = 1, approvals = [] }) => {
      if (secrets) return `a reader of the secrets of ${shortRef(owner)}`;
      const whose = environment ? `the environment ${environment}` : shortRef(owner);
      if (needed > 1)
        return `${needed} approvers for ${whose} (${approvals.length} of ${needed} so far)`;
      return `${consent ? 'a member of' : 'an approver for'} ${whose}`;
    },
  );
  return `${people.join(' and ') || 'an approver'}, other than the requester`;
}

/** Ends a sentence on what someone did, with when and why. */
export function onAndWhy(time?: string, comment?: string): string {
  return `${time ? ` on ${exactTime(time)}` : ''}${comment ? `: ${comment}` : '.'}`;
}

/** Who decided on a run or a batch, if anyone has. */
export function decisionWords({ approval }: Pick<Run, 'approval'>): string | undefined {
  if (!approval?.decision) return undefined;
  const by = shortRef(approval.decided_by ?? '') + issuedBy(approval.token_issuers);
  return `${verdict(approval)} by ${by}${onAndWhy(approval.decided_at, approval.comment)}`;
}

/** Who asked to cancel a run, if anyone has, and what came of it. */
export function cancelWords(run: Run): string | undefined {
  if (!run.cancelled_by || run.error?.code === 'superseded') return undefined;
  const asked = `by ${shortRef(run.cancelled_by)}${onAndWhy(run.cancelled_at, run.cancel_comment)}`;
  switch (run.status) {
    case 'cancelled':
      return `Cancelled ${asked}`;
    case 'succeeded':
      return `The cancel came too late: the run finished, and nothing was undone. It was asked for ${asked}`;
    case 'failed':
      return `The cancel came too late: the run failed before it could stop. It was asked for ${asked}`;
    default:
      return `The run stops as soon as that is safe, and may still finish. The cancel was asked for ${asked}`;
  }
}

/** The approvals that were given for one owner of several, or by one person of several, without the one that decided. */
export function partsGiven({ reviews, decided_at }: Approval): string[] {
  const given = (reviews ?? []).flatMap(
    ({ owner, approvals, approved_by, approved_at, comment }) => {
      const votes =
        approvals ?? (approved_by ? [{ by: approved_by, at: approved_at, comment }] : []);
      return votes
        .filter(({ at }) => !decided_at || (at && at !== decided_at))
        .map(
          vote =>
            `${shortRef(vote.by)} has approved it for ${shortRef(owner)}${onAndWhy(vote.at, vote.comment)}`,
        );
    },
  );
  return [...new Set(given)];
}
