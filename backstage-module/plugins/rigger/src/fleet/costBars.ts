import type { OwnerSummary } from '@rigger/backstage-plugin-common';

/** Adds summaries up under one name. */
export function total(owner: string, summaries: OwnerSummary[]): OwnerSummary {
  const sum = (field: 'resources' | 'monthly_usd' | 'asked_usd' | 'unpriced') =>
    summaries.reduce((n, summary) => n + (summary[field] ?? 0), 0);
  return {
    owner,
    resources: sum('resources'),
    monthly_usd: sum('monthly_usd'),
    asked_usd: sum('asked_usd'),
    unpriced: sum('unpriced'),
  };
}

/** The costliest owners first. Those that do not fit share the last bar. */
export function costBars(summaries: OwnerSummary[], most: number): OwnerSummary[] {
  const sorted = [...summaries].sort((a, b) => b.monthly_usd - a.monthly_usd);
  if (sorted.length <= most) return sorted;
  const rest = sorted.slice(most - 1);
  return [...sorted.slice(0, most - 1), total(`${rest.length} others`, rest)];
}
