import {
  defaultInWords,
  ownValue,
  sameJson,
  valueInWords,
  type Resource,
  type Variable,
} from '@rigger/backstage-plugin-common';

/** An input as one sibling has it. The variable is that of the sibling's own version. */
export function inputOf(resource: Resource, variable: Pick<Variable, 'name' | 'default'>): string {
  if (resource.concealed) return 'private';
  const reference = ownValue(resource.references, variable.name);
  if (reference) return `from ${reference}`;
  const value = ownValue(resource.inputs, variable.name);
  const fallback = defaultInWords(variable.default);
  return value === undefined && fallback ? `${fallback} (default)` : valueInWords(value);
}

/** Parts the siblings' inputs into those that differ and those that all share. */
export function compareInputs(siblings: Resource[]): { differing: string[]; same: string[] } {
  const open = siblings.filter(({ concealed }) => !concealed);
  const names = [...new Set(open.flatMap(({ inputs }) => Object.keys(inputs)))].sort();
  const differs = (name: string) =>
    open.some(({ inputs }) => !sameJson(inputs[name], open[0].inputs[name]));
  return { differing: names.filter(differs), same: names.filter(name => !differs(name)) };
}

/** A name for a resource's sibling in another environment. */
export function siblingName({ name, environment }: Resource, target: string): string {
  const parts = name.split('-');
  const at = parts.lastIndexOf(environment ?? '');
  parts.splice(at < 0 ? parts.length : at, 1, target);
  return parts.join('-');
}
