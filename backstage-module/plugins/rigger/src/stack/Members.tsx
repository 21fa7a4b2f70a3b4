import type { Member } from '@rigger/backstage-plugin-common';
import { useResourceHref } from '../routes';
import { billed, monthly } from '../text/money';
import { Graph, type GraphNode } from './Graph';

const driftWords: Record<string, string> = {
  drifted: 'Changed outside Rigger',
  missing: 'Missing from the cloud',
};

/** Whether nothing of a member is in the cloud, since it is not begun or is gone. */
export function isAbsent({ status }: Member): boolean {
  return !status || ['pending', 'destroyed', 'released'].includes(status);
}

/** A stack's members as they stand or, in a forecast, as they would be. */
export function Members({ members, forecast }: { members: Member[]; forecast?: boolean }) {
  const resourceHref = useResourceHref();
  const nodes = members.map<GraphNode>(member => ({
    id: member.member,
    after: member.after ?? [],
    blueprint: member.blueprint,
    // A link would take the reader out of a dialog.
    href: member.id && !forecast ? resourceHref(member.id) : undefined,
    status: forecast ? undefined : (member.status ?? 'never_created'),
    notes: [
      (forecast || !isAbsent(member)) && monthly(forecast ? member.cost : billed(member)),
      driftWords[member.drift ?? ''],
    ],
  }));
  return <Graph nodes={nodes} />;
}
