import type { AttributeChange, Change, Plan } from '@rigger/backstage-plugin-common';
import { plannedMoves } from './providers';

/** Strings keep their quotes, so that "", "null" and "1" are not taken for other values. */
export function showValue(value: unknown): string {
  return JSON.stringify(value) ?? 'null';
}

/** The sides of one line of a diff. A side that does not exist is absent. */
export function sidesOf(
  attribute: AttributeChange,
  action: Change['action'],
): { before?: string; after?: string } {
  const side = (value: unknown) => (attribute.sensitive ? '(sensitive)' : showValue(value));
  const before = side(attribute.before);
  const after = attribute.unknown ? '(known after apply)' : side(attribute.after);
  if (action === 'create') return { after };
  if (action === 'delete') return { before };
  return { before, after };
}

/** Such as "2 to add, 1 to change". A run may ask for what no plan shows, such as a forget. */
export function planTotals(plan: Plan, asks?: string[] | null): string {
  const { add, change, destroy, actions } = plan;
  const totals = { import: plan.import, add, change, destroy, invoke: actions?.length };
  const parts = Object.entries(totals).flatMap(([verb, n]) => (n ? [`${n} to ${verb}`] : []));
  if (parts.length > 0) return parts.join(', ');
  if (asks?.length || plannedMoves(plan).length) return 'Nothing changes in the cloud';
  if (plan.outputs?.length) return 'Only outputs change';
  return plan.inputs?.length ? 'Nothing changes in the cloud' : 'No changes';
}
