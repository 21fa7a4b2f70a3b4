import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import type { CatalogService } from '@backstage/plugin-catalog-node';
import type { EventsService } from '@backstage/plugin-events-node';
import {
  backOff,
  entityRefOf,
  isRetired,
  RIGGER_EVENTS_TOPIC,
  RIGGER_ID_ANNOTATION,
  RIGGER_STATUS_LABEL,
  type RefreshHint,
  type Resource,
} from '@rigger/backstage-plugin-common';

const MAX_WAIT_MS = 30_000;

/** How an action reaches the catalog and Rigger's module in it. */
export interface CatalogAccess {
  catalog: CatalogService;
  credentials: BackstageCredentials;
  events: EventsService;
}

/** Waits until the catalog shows the resource as it is, so that the task's link to it works. */
export async function awaitEntity(
  { catalog, credentials, events }: CatalogAccess,
  resource: Resource,
  signal?: AbortSignal,
): Promise<void> {
  // Rigger sends the same hint, but its own may be late or lost.
  const hint: RefreshHint = { resourceId: resource.id };
  await events.publish({ topic: RIGGER_EVENTS_TOPIC, eventPayload: hint });

  for (const deadline = Date.now() + MAX_WAIT_MS; Date.now() < deadline; await backOff(1, signal)) {
    const entity = await catalog.getEntityByRef(entityRefOf(resource), { credentials });
    const present = entity?.metadata.annotations?.[RIGGER_ID_ANNOTATION] === resource.id;
    const current = entity?.metadata.labels?.[RIGGER_STATUS_LABEL] === resource.status;
    if (isRetired(resource) ? !present : present && current) return;
  }
  throw new Error(`It has not caught up after ${MAX_WAIT_MS / 1000} seconds.`);
}
