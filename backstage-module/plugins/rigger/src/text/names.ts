import type { Resource, Run } from '@rigger/backstage-plugin-common';

/** Drops the kind and the default namespace from an entity's reference. */
export function shortRef(ref: string): string {
  return ref.replace(/^(user|group|component|system):(default\/)?/, '');
}

/** Turns an identifier such as awaiting_approval into words that can start a sentence. */
export function words(identifier: string): string {
  return identifier.charAt(0).toUpperCase() + identifier.slice(1).replaceAll('_', ' ');
}

type Requested = Pick<Run, 'requester' | 'via'> & Partial<Pick<Run, 'options'>>;

/** Who or what started a run or a batch. */
export function requesterOf({ requester, via, options }: Requested): string {
  if (options?.pull_request) return `${shortRef(requester)} (pull request ${options.pull_request})`;
  return requester === 'rigger' ? `Rigger (${via})` : shortRef(requester);
}

/** Names the other people who issued a token in use, to follow the name of its user. */
export function issuedBy(issuers?: string[] | null): string {
  return issuers?.length ? ` (with a token issued by ${issuers.map(shortRef).join(', ')})` : '';
}

export function count(n: number, noun: string): string {
  return `${n.toLocaleString('en-US')} ${noun}${n === 1 ? '' : 's'}`;
}

/** What became of a retired resource. */
export function fateOf({ status, never_created }: Resource): string {
  return never_created ? 'never created' : status;
}

/** A resource's status, except that what never existed is not called destroyed. */
export function stateOf({ status, never_created }: Resource) {
  return never_created ? 'never_created' : status;
}

/** What a run does. A Rigger that is older than the plugin gives only the action. */
export function titleOf({ title, action }: Run): string {
  return title ?? words(action);
}

const list = new Intl.ListFormat('en-GB');

/** Such as "a, b and c". */
export function listed(names: string[]): string {
  return list.format(names);
}
