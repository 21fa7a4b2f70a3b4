import type { Charge, Cost, Plan, Resource } from '@rigger/backstage-plugin-common';

const usd = new Intl.NumberFormat('en-US', { style: 'currency', currency: 'USD' });

export function dollars(amount: number): string {
  return usd.format(amount);
}

/** A missing price is said to be unknown, never shown as zero. */
export function monthly(cost?: Cost): string {
  if (!cost) return 'price unknown';
  return `${cost.approximate ? 'about ' : ''}${dollars(cost.monthly_usd)}/month`;
}

/** What a plan does to the monthly cost, if either side has a price. */
export function costChange(
  plan: Pick<Plan, 'cost_before' | 'cost_after' | 'cost_while_running'>,
): string | undefined {
  const { cost_before: before, cost_after: after } = plan;
  if (!before && !after) return undefined;
  return fromTo(before, after) + (plan.cost_while_running ? ' while it runs' : '');
}

function fromTo(before?: Cost, after?: Cost): string {
  const both = `${monthly(before)} → ${monthly(after)}`;
  if (!before || !after) return both;
  const cents = Math.round(after.monthly_usd * 100) - Math.round(before.monthly_usd * 100);
  if (cents === 0) return `${monthly(after)}, unchanged`;
  if (before.monthly_usd === 0) return both;
  return `${both} (${cents > 0 ? '+' : '−'}${dollars(Math.abs(cents) / 100)})`;
}

const unpriced = {
  price_unknown: 'price unknown',
  by_use: 'billed by use',
  not_priced: 'not priced',
  free: 'free',
};

export function chargeAmount({ basis, monthly_usd = 0 }: Charge): string {
  return basis === 'list_price' ? `${dollars(monthly_usd)}/month` : unpriced[basis];
}

/** What is billed for a resource with the power that it has. */
export function billed({ cost, power }: Pick<Resource, 'cost' | 'power'>): Cost | undefined {
  if (!cost || power !== 'stopped') return cost;
  const stopped = cost.stopped_usd ?? 0;
  return { monthly_usd: stopped, approximate: cost.approximate && stopped > 0 };
}

/** Whether a create that has made nothing so far asks for something that has no price. */
function awaitsUnpriced({ applied, active_run_id, cost, asked_cost, charges }: Resource): boolean {
  const nothingYet = !applied && cost?.monthly_usd === 0 && !charges?.length;
  return nothingYet && !!active_run_id && !asked_cost;
}

/** A cost or, if there is no figure, the reason that its charges give. */
export function priceOf(cost: Cost | undefined, charges?: Charge[] | null): string {
  const reason = (['price_unknown', 'by_use', 'not_priced'] as const).find(basis =>
    charges?.some(charge => charge.basis === basis),
  );
  return cost || !reason ? monthly(cost) : unpriced[reason];
}

/** One member's part of a stack's charges. */
export function chargesOf(member: string, charges?: Charge[] | null): Charge[] {
  return (charges ?? []).filter(({ address }) => address?.startsWith(`${member}/`));
}

/** What a resource costs as it is or, if it has no figure, the reason. */
export function presentCost(resource: Resource): string {
  if (awaitsUnpriced(resource)) return 'nothing exists yet';
  return priceOf(billed(resource), resource.charges);
}

/** What a resource will cost once its run has succeeded, if that differs. */
export function askedCost(resource: Resource): string | undefined {
  if (awaitsUnpriced(resource)) return 'the price asked for is unknown';
  return resource.asked_cost && `${monthly(resource.asked_cost)} asked for`;
}

/** What a resource would cost with a type of some price: the disk and all else stay. */
export function withType({ charges }: Resource, type?: Cost): Cost | undefined {
  const beside = (charges ?? []).filter(({ instance }) => !instance);
  const rest = beside.reduce((sum, { monthly_usd = 0 }) => sum + monthly_usd, 0);
  return type && { ...type, monthly_usd: type.monthly_usd + rest };
}
