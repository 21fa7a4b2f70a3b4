import type { AttributeChange, Plan } from '@rigger/backstage-plugin-common';

type Providers = Record<string, string>;

/** Each provider with its version. */
export function listProviders(providers: Providers = {}): string[] {
  return Object.entries(providers).map(([source, version]) => `${source} ${version}`);
}

/** Each provider that has another version afterwards. */
export function providerMoves(before: Providers = {}, after: Providers = {}): string[] {
  return Object.entries(after)
    .filter(([source, version]) => before[source] && before[source] !== version)
    .map(([source, version]) => `${source} from ${before[source]} to ${version}`);
}

/** The providers that a plan moves, as lines of a diff. */
export function plannedMoves({ providers }: Plan): AttributeChange[] {
  return (providers ?? [])
    .filter(({ before }) => before)
    .map(({ source, before, after }) => ({ path: source, before, after }));
}
