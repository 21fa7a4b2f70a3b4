import type { LoggerService } from '@backstage/backend-plugin-api';
import { stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import type { LocationSpec } from '@backstage/plugin-catalog-common';
import {
  processingResult,
  type CatalogProcessor,
  type CatalogProcessorCache,
  type CatalogProcessorEmit,
} from '@backstage/plugin-catalog-node';
import {
  entityRefOf,
  isRetired,
  RIGGER_ID_ANNOTATION,
  RiggerError,
  type RiggerClient,
} from '@rigger/backstage-plugin-common';
import { factsOf, withFacts, type Facts } from './facts';
import { spellingsOf } from './location';
import { disarmMarkdown } from './markdown';
import { memberEntity, partRelations } from './members';

/** Twice a stack's limit, since old and new members are both live during an upgrade. */
const MAX_MEMBERS = 100;

/**
 * Puts status, owner, addresses and dependencies on the entities of Rigger's resources, and gives
 * each member of a stack an entity.
 */
export class RiggerProcessor implements CatalogProcessor {
  constructor(
    private readonly rigger: RiggerClient,
    private readonly logger: LoggerService,
  ) {}

  getProcessorName(): string {
    return 'RiggerProcessor';
  }

  /** Ahead of the stock processors (20), which turn owner and dependsOn into relations. */
  getPriority(): number {
    return 10;
  }

  /** A resource's description is plain text, and Backstage's About card would render it as Markdown. */
  async preProcessEntity(entity: Entity): Promise<Entity> {
    const { description, annotations } = entity.metadata;
    if (typeof description !== 'string' || !annotations?.[RIGGER_ID_ANNOTATION]) return entity;
    return {
      ...entity,
      metadata: { ...entity.metadata, description: disarmMarkdown(description) },
    };
  }

  /** Never throws, because that would keep a new entity out and freeze an old one. */
  async postProcessEntity(
    entity: Entity,
    location: LocationSpec,
    emit: CatalogProcessorEmit,
    cache: CatalogProcessorCache,
  ): Promise<Entity> {
    const id = entity.metadata.annotations?.[RIGGER_ID_ANNOTATION];
    if (entity.kind !== 'Resource' || !id) return entity;

    let facts: Facts | undefined;
    try {
      const resource = await this.rigger.getResource(id);
      // Anyone can copy the annotation, so it counts only in the resource's own repository.
      const genuine =
        resource.id === id &&
        spellingsOf(resource.catalog_url).includes(location.target) &&
        entityRefOf(resource) === stringifyEntityRef(entity);
      if (!genuine) return entity;
      const members =
        resource.members && !isRetired(resource)
          ? await this.rigger.listResources({ stack: resource.name, limit: MAX_MEMBERS })
          : undefined;
      facts = factsOf(resource, members?.items ?? []);
    } catch (error) {
      if (error instanceof RiggerError && error.problem.code === 'not_found') return entity;
      this.logger.warn(`Keeping the last known status of ${stringifyEntityRef(entity)}: ${error}`);
      facts = await cache.get<Facts>(id);
    }
    if (!facts) return entity;
    await cache.set(id, facts);

    const processed = withFacts(entity, facts);
    for (const part of facts.parts ?? []) {
      emit(processingResult.entity(location, memberEntity(processed, part)));
    }
    if (facts.stack) {
      for (const relation of partRelations(entity.metadata.name, facts.stack)) emit(relation);
    }
    return processed;
  }
}
