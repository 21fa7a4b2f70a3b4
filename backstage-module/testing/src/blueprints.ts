import type { BlueprintInfo, Shape, Variable } from '@rigger/backstage-plugin-common';

type Attribute = NonNullable<Shape['attributes']>[number];

/** Terraform's types, as the API describes them. */
export const shapes = {
  string: { kind: 'string' } as Shape,
  number: { kind: 'number' } as Shape,
  bool: { kind: 'bool' } as Shape,
  any: { kind: 'any' } as Shape,
  list: (element: Shape): Shape => ({ kind: 'list', element }),
  map: (element: Shape): Shape => ({ kind: 'map', element }),
  tuple: (...items: Shape[]): Shape => ({ kind: 'tuple', items }),
  optional: (shape: Shape, fallback?: unknown) => ({ shape, optional: true, default: fallback }),
  object: (attributes: Record<string, Shape | Omit<Attribute, 'name'>>): Shape => ({
    kind: 'object',
    attributes: Object.entries(attributes).map(([name, given]) =>
      'kind' in given ? { name, shape: given } : { name, ...given },
    ),
  }),
};

export function aVariable(name: string, shape: Shape, changes: Partial<Variable> = {}): Variable {
  const plain = { description: '', required: false, sensitive: false };
  return { name, type: shape.kind, shape, ...plain, ...changes };
}

export function aBlueprint(
  variables: Variable[],
  changes: Partial<BlueprintInfo> = {},
): BlueprintInfo {
  return {
    name: 'thing',
    digest: 'digest',
    title: 'Thing',
    description: '',
    variables,
    ...changes,
  };
}
