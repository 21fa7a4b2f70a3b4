import type { Entity } from '@backstage/catalog-model';
import type { AlphaEntity } from '@backstage/catalog-model/alpha';
import { entityRefOf, RIGGER_STATUS_LABEL, type Resource } from '@rigger/backstage-plugin-common';
import { partsOf, type Part } from './members';

type StatusItem = { type: string; level: 'info' | 'warning' | 'error'; message: string };

/** What Rigger says of an entity. It is plain JSON, so that the catalog can cache it. */
export type Facts = {
  owner: string;
  dependsOn: string[];
  lifecycle?: string;
  labels: Record<string, string>;
  annotations: Record<string, string>;
  status: StatusItem[];
  /** The name of a member's stack, and the live members of a stack. */
  stack?: string;
  parts?: Part[];
};

const OUTPUT_ANNOTATIONS = {
  instance_id: 'rigger/instance-id',
  private_ip: 'rigger/private-ip',
  private_dns: 'rigger/private-dns',
  public_ip: 'rigger/public-ip',
  public_dns: 'rigger/public-dns',
};

const DRIFT_MESSAGES: Record<string, string | undefined> = {
  drifted: 'The cloud differs from what Rigger applied.',
  missing: 'The resource no longer exists in the cloud.',
};

/**
 * The catalog's table has no column for a status, but one for a lifecycle. That stays empty for a
 * sound resource, so that the others stand out.
 */
function lifecycleOf({ status, applied }: Resource): string | undefined {
  if (status === 'failed') return 'failed';
  return applied ? undefined : 'not created';
}

/** Picks out of a resource what the catalog shows. */
export function factsOf(resource: Resource, members: Resource[]): Facts {
  const annotations: Facts['annotations'] = {};
  for (const [output, annotation] of Object.entries(OUTPUT_ANNOTATIONS)) {
    const value = resource.outputs?.[output];
    if (value && typeof value === 'string') annotations[annotation] = value;
  }

  const status: StatusItem[] = [{ type: 'rigger/status', level: 'info', message: resource.status }];
  if (resource.error) {
    const message = [resource.error.message, resource.error.hint].filter(Boolean).join(' ');
    const level =
      resource.error.code === 'cancelled' && resource.status !== 'failed' ? 'info' : 'error';
    status.push({ type: 'rigger/run', level, message });
  }
  const drift = DRIFT_MESSAGES[resource.drift.status];
  if (drift) status.push({ type: 'rigger/drift', level: 'warning', message: drift });

  return {
    owner: resource.owner,
    dependsOn: (resource.depends_on ?? []).map(name => entityRefOf({ name })),
    lifecycle: lifecycleOf(resource),
    labels: { [RIGGER_STATUS_LABEL]: resource.status, 'rigger/drift': resource.drift.status },
    annotations,
    status,
    stack: resource.stack,
    parts: partsOf(resource, members),
  };
}

/** Lays the facts over an entity. Where the repository says otherwise, Rigger wins. */
export function withFacts(entity: AlphaEntity, facts: Facts): Entity {
  const declared = (entity.spec?.dependsOn ?? []) as string[];
  const dependsOn = [...new Set([...declared, ...facts.dependsOn])];
  const result: AlphaEntity = {
    ...entity,
    metadata: {
      ...entity.metadata,
      labels: { ...entity.metadata.labels, ...facts.labels },
      annotations: { ...entity.metadata.annotations, ...facts.annotations },
    },
    spec: {
      ...entity.spec,
      owner: facts.owner,
      ...(facts.lifecycle && { lifecycle: facts.lifecycle }),
      ...(dependsOn.length > 0 && { dependsOn }),
    },
    status: { items: [...(entity.status?.items ?? []), ...facts.status] },
  };
  return result;
}
