import { isRecord, type AttributeChange, type Change } from '@rigger/backstage-plugin-common';

/** One entry that a set gains or loses, such as a rule of a security group. */
export interface EntryChange {
  path: string;
  added: boolean;
  text: string;
}

interface Rule {
  protocol?: string;
  from_port?: number;
  to_port?: number;
  description?: string | null;
  self?: boolean | null;
  cidr_blocks?: string[] | null;
  ipv6_cidr_blocks?: string[] | null;
  prefix_list_ids?: string[] | null;
  security_groups?: string[] | null;
}

const isRule = (item: unknown) => isRecord(item) && 'protocol' in item && 'cidr_blocks' in item;

function trafficOf({ protocol = '', from_port: from, to_port: to }: Rule): string {
  const name = protocol.toUpperCase();
  if (name === '-1' || name === 'ALL') return 'All traffic';
  // For ICMP the two ports stand for a type and a code, and -1 for any.
  if (name.startsWith('ICMP')) return `${name} type ${from} code ${to}`.replaceAll('-1', 'any');
  const label = name === 'TCP' || name === 'UDP' ? name : `Protocol ${name}`;
  return from === to ? `${label} port ${from}` : `${label} ports ${from}-${to}`;
}

/** One line for each source, since the grouping of sources into rules means nothing. */
function describeRule(rule: Rule, direction: string): string[] {
  const peers = [
    rule.cidr_blocks,
    rule.ipv6_cidr_blocks,
    rule.prefix_list_ids,
    rule.security_groups,
  ]
    .flatMap(list => list ?? [])
    .map(peer => (peer.endsWith('/0') ? `${peer} (anywhere)` : peer));
  if (rule.self) peers.push("the group's own members");
  const note = rule.description ? `, "${rule.description}"` : '';
  return peers.map(peer => `${trafficOf(rule)} ${direction} ${peer}${note}`);
}

/** The entries of a set of blocks, or nothing for any other value. */
function entriesOf(path: string, value: unknown): string[] | undefined {
  const list = value ?? [];
  if (!Array.isArray(list) || !list.every(item => isRecord(item) || Array.isArray(item))) {
    return undefined;
  }
  if ((path === 'ingress' || path === 'egress') && list.every(isRule)) {
    return (list as Rule[]).flatMap(rule => describeRule(rule, path === 'ingress' ? 'from' : 'to'));
  }
  return list.map(item => JSON.stringify(item));
}

/** Picks out what an object's sets gain and lose, and gives its other attributes beside that. */
export function entryChanges({ attributes = [], rule_lists = [] }: Change) {
  const entries: EntryChange[] = [];
  let others: AttributeChange[] = attributes;
  // A plan has the whole lists beside its attributes, and drift among them.
  for (const { path, unknown, sensitive, ...sides } of [...rule_lists, ...attributes]) {
    const before = entriesOf(path, sides.before);
    const after = entriesOf(path, sides.after);
    if (unknown || sensitive || sides.forces_replacement || !before || !after) continue;
    const changed = [
      ...after.filter(text => !before.includes(text)).map(text => ({ path, added: true, text })),
      ...before.filter(text => !after.includes(text)).map(text => ({ path, added: false, text })),
    ];
    if (changed.length === 0) continue;
    entries.push(...changed);
    others = others.filter(other => other.path !== path && !other.path.startsWith(`${path}[`));
  }
  return { entries, others };
}
