import { isBlank, isSame, type Form } from './form';
import { isRecord, ownValue } from './json';
import type { RiggerClient } from './RiggerClient';
import type { Shape } from './types';

const isCollection = (value: unknown): value is object => Array.isArray(value) || isRecord(value);

function holdsAnEmpty(value: unknown): boolean {
  const parts = isCollection(value) ? Object.values(value).filter(isCollection) : [];
  return parts.some(part => isBlank(part) || holdsAnEmpty(part));
}

/**
 * Takes out of a form's inputs the empty lists and objects that Backstage's own fields put at every
 * depth. Sent along, each would take the place of an optional attribute's default.
 */
export async function withoutFillers(
  rigger: Pick<RiggerClient, 'getBlueprint'>,
  form: Form,
): Promise<Form> {
  const { blueprint, inputs = {}, loaded } = form;
  if (!loaded || !blueprint || !Object.values(inputs).some(holdsAnEmpty)) return form;
  const { variables } = await rigger.getBlueprint(blueprint, loaded.blueprint_digest);
  const entries = Object.entries(inputs).map(([name, value]) => {
    const shape = variables.find(variable => variable.name === name)?.shape;
    return [name, pruned(shape, value, ownValue(loaded.inputs, name))];
  });
  return { ...form, inputs: Object.fromEntries(entries) };
}

/** An attribute that was loaded stays, whether it was empty then or has been emptied since. */
function pruned(shape: Shape | undefined, value: unknown, before: unknown): unknown {
  if (Array.isArray(value)) {
    const earlier: unknown[] = Array.isArray(before) ? before : [];
    return value.map((item, at) =>
      pruned(shape?.element, item, earlier.find(other => isSame(other, item)) ?? earlier[at]),
    );
  }
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).flatMap(([key, item]) => {
    const attribute = shape?.attributes?.find(({ name }) => name === key);
    const was = isRecord(before) ? ownValue(before, key) : undefined;
    if (attribute?.optional && isCollection(item) && isBlank(item) && was === undefined) return [];
    return [[key, pruned(attribute?.shape ?? shape?.element, item, was)]];
  });
  return Object.fromEntries(entries);
}
