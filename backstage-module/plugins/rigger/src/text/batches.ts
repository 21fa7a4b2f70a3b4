import type { Batch, BatchItem, ItemStatus } from '@rigger/backstage-plugin-common';
import { listed, shortRef } from './names';
import { reviewers } from './runs';

/** An item's status, except that an estimate is told from a plan. */
export type ItemStanding = ItemStatus | 'estimated';

/** Whether an item has only an estimate so far, since its plan needs another to have run. */
export function isEstimated({ unplanned, run_id }: BatchItem): boolean {
  return !!unplanned && !run_id;
}

export function itemStanding(item: BatchItem): ItemStanding {
  return item.status === 'planned' && isEstimated(item) ? 'estimated' : item.status;
}

/** Every standing of an item in words that follow a number, from done to not begun. */
export const ITEM_WORDS: Record<ItemStanding, string> = {
  succeeded: 'succeeded',
  unchanged: 'unchanged',
  proposed: 'proposed by pull request',
  skipped: 'skipped',
  failed: 'failed',
  cancelled: 'cancelled',
  running: 'running',
  awaiting_approval: 'awaiting approval',
  planned: 'planned',
  estimated: 'estimated',
  planning: 'being planned',
  pending: 'pending',
};

export const ITEM_STATUSES = Object.keys(ITEM_WORDS) as ItemStanding[];

export type Counts = Partial<Record<ItemStanding, number>>;

const ENDED: ItemStatus[] = [
  'succeeded',
  'unchanged',
  'proposed',
  'skipped',
  'failed',
  'cancelled',
];

export function countsOf(items: BatchItem[]): Counts {
  const counts: Counts = {};
  for (const status of items.map(itemStanding)) counts[status] = (counts[status] ?? 0) + 1;
  return counts;
}

/** The items that stop a batch: those that failed, and those whose own run was cancelled or rejected. */
export function brokenIn({ items = [], cancelled_by }: Batch): BatchItem[] {
  return items.filter(
    ({ status }) => status === 'failed' || (status === 'cancelled' && !cancelled_by),
  );
}

/** How many items there are, and how many of them have ended, well or not. */
export function progressOf(counts: Counts): { ended: number; total: number } {
  const sum = (statuses: ItemStanding[]) => statuses.reduce((all, s) => all + (counts[s] ?? 0), 0);
  return { ended: sum(ENDED), total: sum(ITEM_STATUSES) };
}

/** Such as "12 succeeded, 1 failed, 187 planned". */
export function countWords(counts: Counts): string {
  return ITEM_STATUSES.filter(status => counts[status])
    .map(status => `${counts[status]?.toLocaleString('en-US')} ${ITEM_WORDS[status]}`)
    .join(', ');
}

/** Names a stage by the environments that it covers. */
export function stageName(number: number, environments: (string | undefined)[]): string {
  const names = [...new Set(environments.map(name => name || 'no environment'))];
  return `Stage ${number}: ${listed(names)}`;
}

/** Whom a batch waits for, if anyone. A rollout may wait for one stage while it runs another. */
export function awaitedBy({ approval, waiting, requester }: Batch): string | undefined {
  if (!approval || !waiting) return undefined;
  return approval.kind === 'review'
    ? reviewers(approval)
    : `${shortRef(requester)} to confirm the plans`;
}

/** A batch's status, except that a rejection is told from a cancel. */
export function batchStanding({ status, approval }: Batch) {
  return status === 'cancelled' && approval?.decision === 'rejected' ? 'rejected' : status;
}
