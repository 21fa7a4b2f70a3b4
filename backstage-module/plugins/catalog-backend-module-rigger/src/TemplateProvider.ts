import {
  ANNOTATION_LOCATION,
  ANNOTATION_ORIGIN_LOCATION,
  type Entity,
} from '@backstage/catalog-model';
import type { EntityProvider, EntityProviderConnection } from '@backstage/plugin-catalog-node';
import { RiggerError, type RiggerClient } from '@rigger/backstage-plugin-common';

/** Keeps a template in the catalog for the current version of each published blueprint. */
export class TemplateProvider implements EntityProvider {
  private connection?: EntityProviderConnection;

  constructor(
    private readonly rigger: RiggerClient,
    private readonly baseUrl: string,
  ) {}

  getProviderName(): string {
    return 'rigger-templates';
  }

  async connect(connection: EntityProviderConnection): Promise<void> {
    this.connection = connection;
  }

  /** Leaves the templates as they are while Rigger is away, or is of a release that has none. */
  async refresh(): Promise<void> {
    const page = await this.rigger.listTemplates().catch(error => {
      if (!(error instanceof RiggerError && error.problem.status === 404)) throw error;
    });
    if (!page) return;
    const location = `url:${this.baseUrl.replace(/\/$/, '')}/v1/templates`;
    const annotations = { [ANNOTATION_LOCATION]: location, [ANNOTATION_ORIGIN_LOCATION]: location };
    const entities = page.items.map(({ entity }) => {
      const template = entity as unknown as Entity;
      return {
        entity: { ...template, metadata: { ...template.metadata, annotations } },
        locationKey: this.getProviderName(),
      };
    });
    await this.connection?.applyMutation({ type: 'full', entities });
  }
}
