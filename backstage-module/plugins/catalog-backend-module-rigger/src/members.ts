import {
  parseEntityRef,
  RELATION_HAS_PART,
  RELATION_PART_OF,
  type Entity,
} from '@backstage/catalog-model';
import { processingResult, type CatalogProcessorResult } from '@backstage/plugin-catalog-node';
import { entityRefOf, RIGGER_ID_ANNOTATION, type Resource } from '@rigger/backstage-plugin-common';

/** A stack's repository gives the type of each member here, as `KEY=TYPE` a line. */
const MEMBER_TYPES_ANNOTATION = 'rigger/member-types';
const PROJECT_ANNOTATION = 'github.com/project-slug';

/** What a member's entity is made from. It is plain JSON, so that the catalog can cache it. */
export type Part = { id: string; key: string; name: string; blueprint: string; after: string[] };

/** Picks that out of the live members of a stack. */
export function partsOf(stack: Resource, members: Resource[]): Part[] {
  return members.map(({ id, member: key = '', name, blueprint }) => {
    const after = stack.members?.find(listed => listed.member === key)?.after ?? [];
    const followed = members.filter(other => after.includes(other.member ?? ''));
    return { id, key, name, blueprint, after: followed.map(entityRefOf) };
  });
}

/**
 * Describes a member, which has no file of its own, by its stack's entity. The catalog then
 * processes it as any other, which adds its status.
 */
export function memberEntity(stack: Entity, { id, key, name, blueprint, after }: Part): Entity {
  const { annotations = {}, labels = {}, tags } = stack.metadata;
  const types = (annotations[MEMBER_TYPES_ANNOTATION] ?? '').split('\n');
  const type = types.find(line => line.startsWith(`${key}=`))?.slice(key.length + 1);
  const project = annotations[PROJECT_ANNOTATION];
  const environment = labels['rigger/environment'];
  return {
    apiVersion: stack.apiVersion,
    kind: 'Resource',
    metadata: {
      name,
      description: `The member ${key} of the stack ${stack.metadata.name}.`,
      annotations: {
        [RIGGER_ID_ANNOTATION]: id,
        ...(project && { [PROJECT_ANNOTATION]: project }),
      },
      ...(environment && { labels: { 'rigger/environment': environment } }),
      ...(tags && { tags }),
    },
    spec: {
      type: type || blueprint,
      owner: stack.spec?.owner,
      ...(stack.spec?.system && { system: stack.spec.system }),
      ...(after.length > 0 && { dependsOn: after }),
    },
  };
}

/** Makes a member a part of its stack. A Resource has no field for that. */
export function partRelations(member: string, stack: string): CatalogProcessorResult[] {
  const [part, whole] = [member, stack].map(name => parseEntityRef(entityRefOf({ name })));
  return [
    processingResult.relation({ source: part, type: RELATION_PART_OF, target: whole }),
    processingResult.relation({ source: whole, type: RELATION_HAS_PART, target: part }),
  ];
}
