import type { Member, Resource } from '@rigger/backstage-plugin-common';
import { useResourceHref } from '../routes';
import { billed, chargesOf, monthly, priceOf } from '../text/money';
import { Graph, type GraphNode } from './Graph';

const driftWords: Record<string, string> = {
  drifted: 'Changed outside Rigger',
  missing: 'Missing from the cloud',
};

/** Whether nothing of a member is in the cloud, since it is not begun or is gone. */
export function isAbsent({ status }: Member): boolean {
  return !status || ['pending', 'destroyed', 'released'].includes(status);
}

function nodeOf({ member, after = [], blueprint }: Member): GraphNode {
  return { id: member, after, blueprint };
}

/** A stack's members as they stand. */
export function Members({ stack: { members, charges } }: { stack: Resource }) {
  const resourceHref = useResourceHref();
  const nodes = (members ?? []).map<GraphNode>(member => ({
    ...nodeOf(member),
    href: member.id && resourceHref(member.id),
    status: member.status ?? 'never_created',
    notes: [
      !isAbsent(member) &&
        member.status !== 'creating' &&
        priceOf(billed(member), chargesOf(member.member, charges)),
      driftWords[member.drift ?? ''],
    ],
  }));
  return <Graph nodes={nodes} />;
}

/** The members that a request would lead to. They have no links, which would leave its dialog. */
export function ForeseenMembers({ members }: { members: Member[] }) {
  const nodes = members.map(member => ({
    ...nodeOf(member),
    notes: [member.cost && monthly(member.cost)],
  }));
  return <Graph nodes={nodes} />;
}
