import type { Entity } from '@backstage/catalog-model';
import { RIGGER_ID_ANNOTATION } from '@rigger/backstage-plugin-common';

/** The id of the resource that an entity stands for. */
export function resourceIdOf(entity: Entity): string | undefined {
  return entity.metadata.annotations?.[RIGGER_ID_ANNOTATION];
}

/** Whether Rigger manages the entity. */
export function isRiggerAvailable(entity: Entity): boolean {
  return Boolean(resourceIdOf(entity));
}
