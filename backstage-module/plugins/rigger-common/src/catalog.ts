import type { Resource } from './types';

/** The annotation that ties a catalog entity to a resource. Its value is the resource's id. */
export const RIGGER_ID_ANNOTATION = 'rigger/id';

/** The label that holds a resource's status. */
export const RIGGER_STATUS_LABEL = 'rigger/status';

/** The topic on Backstage's event bus that carries a {@link RefreshHint}. */
export const RIGGER_EVENTS_TOPIC = 'rigger';

/** Says that a resource may have changed. Whoever cares asks Rigger for the facts. */
export type RefreshHint = { resourceId: string };

/** The reference of a resource's catalog entity. */
export function entityRefOf(resource: Pick<Resource, 'name'>): string {
  return `resource:default/${resource.name}`;
}
