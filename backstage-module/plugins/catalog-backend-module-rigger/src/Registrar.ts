import type { LoggerService } from '@backstage/backend-plugin-api';
import { ANNOTATION_LOCATION } from '@backstage/catalog-model';
import { ResponseError } from '@backstage/errors';
import type { CatalogService, CatalogServiceRequestOptions } from '@backstage/plugin-catalog-node';
import {
  backOff,
  entityRefOf,
  isRetired,
  RIGGER_ID_ANNOTATION,
  type Resource,
  type RiggerClient,
} from '@rigger/backstage-plugin-common';
import { spellingsOf } from './location';

const PAGE_SIZE = 500;
/** The waits before these many further tries add up to about half a minute. */
const FURTHER_TRIES = 9;

/** Pending means that the catalog has been asked to read a location, and may yet fail to. */
type Outcome = 'settled' | 'pending';

/**
 * Keeps one catalog location for each live resource, and none for a retired one. A member has none
 * of its own: its entity comes from its stack's.
 */
export class Registrar {
  private readonly awaited = new Set<string>();

  constructor(
    private readonly rigger: RiggerClient,
    private readonly catalog: CatalogService,
    private readonly asService: CatalogServiceRequestOptions,
    private readonly logger: LoggerService,
  ) {}

  /**
   * Acts on a hint. A forge can fail to serve a file just after the first push, and the catalog would
   * not look again for minutes, so a new entity is asked for in the background until it shows.
   */
  async takeHint(resourceId: string): Promise<void> {
    if ((await this.sync(resourceId)) === 'settled' || this.awaited.has(resourceId)) return;
    this.awaited.add(resourceId);
    this.insist(resourceId)
      .catch(error => this.logger.warn(`Cannot register resource ${resourceId}: ${error}`))
      .finally(() => this.awaited.delete(resourceId));
  }

  private async insist(resourceId: string): Promise<void> {
    for (let tries = 1; tries <= FURTHER_TRIES; tries++) {
      await backOff(tries + 1);
      if ((await this.sync(resourceId)) === 'settled') return;
    }
  }

  /** Brings the catalog up to date with one resource. Calls may repeat or come in any order. */
  async sync(resourceId: string): Promise<Outcome> {
    const resource = await this.rigger.getResource(resourceId);
    if (!resource.catalog_url) return 'settled';
    if (resource.stack) return this.syncMember(resource, resource.stack);
    if (!isRetired(resource)) return this.refresh(resource);

    // A new resource of the same name takes over the repository, and with it the location.
    const successor = await this.rigger.getResource(resource.name);
    if (isRetired(successor) || successor.catalog_url !== resource.catalog_url) {
      await this.remove(resource.catalog_url);
    }
    return 'settled';
  }

  /**
   * Makes up for lost hints. It reads both sides a page at a time, and makes further calls only for
   * the resources that differ.
   */
  async reconcile(signal?: AbortSignal): Promise<void> {
    const registered = new Set<string>();
    for await (const page of this.catalog.streamLocations({ limit: PAGE_SIZE }, this.asService)) {
      page.forEach(location => registered.add(location.target));
    }
    for (const [target, { id, live }] of await this.claims()) {
      signal?.throwIfAborted();
      if (live === spellingsOf(target).some(url => registered.has(url))) continue;
      await this.sync(id).catch(error => this.logger.warn(`Cannot reconcile ${target}: ${error}`));
    }
  }

  /** Maps each location to the resource that decides its fate: the live one, if there is one. */
  private async claims(): Promise<Map<string, { id: string; live: boolean }>> {
    const claims = new Map<string, { id: string; live: boolean }>();
    let cursor: string | undefined;
    do {
      const page = await this.rigger.listResources({ retired: true, limit: PAGE_SIZE, cursor });
      for (const resource of page.items) {
        if (resource.stack) continue;
        if (resource.catalog_url && !claims.get(resource.catalog_url)?.live) {
          claims.set(resource.catalog_url, { id: resource.id, live: !isRetired(resource) });
        }
      }
      cursor = page.next_cursor;
    } while (cursor);
    return claims;
  }

  private async refresh(resource: Resource): Promise<Outcome> {
    const ref = entityRefOf(resource);
    // This also reaches an entity that has been processed and is not visible yet.
    await this.catalog.refreshEntity(ref, this.asService).catch(unlessGone);

    const entity = await this.catalog.getEntityByRef(ref, this.asService);
    const annotations = entity?.metadata.annotations;
    const orphan = annotations?.['backstage.io/orphan'] === 'true';
    const source = annotations?.[ANNOTATION_LOCATION] ?? '';
    if (!orphan && referencesTo(resource.catalog_url).includes(source)) return 'settled';

    const [registered] = await this.locationsOf(resource.catalog_url);
    const target = registered?.target ?? resource.catalog_url;
    await this.catalog.addLocation({ type: 'url', target, onConflict: 'refresh' }, this.asService);
    return 'pending';
  }

  private async syncMember(member: Resource, stack: string): Promise<Outcome> {
    const ref = entityRefOf(member);
    const entity = await this.catalog.getEntityByRef(ref, this.asService);
    const shown = entity?.metadata.annotations?.[RIGGER_ID_ANNOTATION] === member.id;
    const live = !isRetired(member);
    if (live) await this.catalog.refreshEntity(ref, this.asService).catch(unlessGone);
    if (live && shown) return 'settled';

    await this.catalog
      .refreshEntity(entityRefOf({ name: stack }), this.asService)
      .catch(unlessGone);
    // A catalog can be set to keep what is no longer emitted.
    if (shown && entity.metadata.uid) {
      await this.catalog.removeEntityByUid(entity.metadata.uid, this.asService).catch(unlessGone);
    }
    return live ? 'pending' : 'settled';
  }

  private async remove(target: string): Promise<void> {
    const { items: entities } = await this.catalog.getEntities(
      {
        filter: { [`metadata.annotations.${ANNOTATION_LOCATION}`]: referencesTo(target) },
        fields: ['kind', 'metadata.annotations'],
      },
      this.asService,
    );
    // The owners of a released repository may describe it anew. That entry is theirs.
    const described = entities.filter(entity => entity.kind !== 'Location');
    const ours = described.some(entity => entity.metadata.annotations?.[RIGGER_ID_ANNOTATION]);
    if (described.length > 0 && !ours) return;

    for (const { id } of await this.locationsOf(target)) {
      await this.catalog.removeLocationById(id, this.asService).catch(unlessGone);
    }
  }

  private async locationsOf(url: string) {
    const query = { target: { $in: spellingsOf(url) } };
    return (await this.catalog.queryLocations({ query }, this.asService)).items;
  }
}

function referencesTo(url: string): string[] {
  return spellingsOf(url).map(spelling => `url:${spelling}`);
}

function unlessGone(error: unknown): void {
  if (!(error instanceof ResponseError && error.statusCode === 404)) throw error;
}
