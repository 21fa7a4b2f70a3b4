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
export function costChange(plan: Pick<Plan, 'cost_before' | 'cost_after'>): string | undefined {
  const { cost_before: before, cost_after: after } = plan;
  if (!before && !after) return undefined;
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

/** A resource's cost while it runs or, if it has no figure, the reason. */
export function costOf({ cost, charges }: Pick<Resource, 'cost' | 'charges'>): string {
  const reason = (['price_unknown', 'by_use', 'not_priced'] as const).find(basis =>
    charges?.some(charge => charge.basis === basis),
  );
  return cost || !reason ? monthly(cost) : unpriced[reason];
}

/** What a resource costs with the power that it has. */
export function presentCost(resource: Resource): string {
  if (resource.power !== 'stopped') return costOf(resource);
  const stopped = resource.cost?.stopped_usd;
  return stopped ? `${dollars(stopped)}/month` : '';
}
