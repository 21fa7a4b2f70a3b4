import { isSame, type Resource } from '@rigger/backstage-plugin-common';
import { showValue } from '../text/diff';

/** An input as one sibling has it. */
export function inputOf(resource: Resource, input: string): string {
  if (resource.concealed) return 'private';
  const reference = resource.references?.[input];
  if (reference) return `from ${reference}`;
  const value = resource.inputs[input];
  if (value === undefined) return 'default';
  return typeof value === 'string' ? value : showValue(value);
}

/** Parts the siblings' inputs into those that differ and those that all share. */
export function compareInputs(siblings: Resource[]): { differing: string[]; same: string[] } {
  const open = siblings.filter(({ concealed }) => !concealed);
  const names = [...new Set(open.flatMap(({ inputs }) => Object.keys(inputs)))].sort();
  const differs = (name: string) =>
    open.some(({ inputs }) => !isSame(inputs[name], open[0].inputs[name]));
  return { differing: names.filter(differs), same: names.filter(name => !differs(name)) };
}

/** A name for a resource's sibling in another environment. */
export function siblingName({ name, environment }: Resource, target: string): string {
  const parts = name.split('-');
  const at = parts.lastIndexOf(environment ?? '');
  parts.splice(at < 0 ? parts.length : at, 1, target);
  return parts.join('-');
}
