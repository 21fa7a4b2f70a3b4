import {
  defaultInWords,
  ownValue,
  sameJson,
  type BlueprintInfo,
  type LoadedInputs,
  type Resource,
  type Variable,
} from '@rigger/backstage-plugin-common';

/** What a version calls an input of the one that it was read against. Empty if that is gone. */
function nameIn(to: BlueprintInfo | undefined, name: string): string {
  return ownValue(to?.renames, name) ?? name;
}

/** A resource with its inputs named as a version names them. */
export function renamedFor<T extends LoadedInputs & Pick<Resource, 'overrides'>>(
  to: BlueprintInfo | undefined,
  resource: T,
): T {
  if (!to?.renames) return resource;
  const names = (list?: string[] | null) => list?.map(name => nameIn(to, name)).filter(Boolean);
  const keys = <V>(values?: Record<string, V> | null) => {
    const entries = Object.entries(values ?? {}).map(([name, value]) => [nameIn(to, name), value]);
    return Object.fromEntries(entries.filter(([name]) => name));
  };
  return {
    ...resource,
    inputs: keys(resource.inputs),
    references: keys(resource.references),
    sensitive_inputs: names(resource.sensitive_inputs),
    overrides: names(resource.overrides),
  };
}

function newsOf(before: Variable | undefined, after: Variable, set: boolean): string | undefined {
  if (!before) return 'New in this version.';
  if (!set && after.required) return 'It is required from this version on.';
  if (!set && !sameJson(before.default, after.default)) {
    return `Its default changes. It was ${defaultInWords(before.default) ?? 'none'}.`;
  }
  if (before.type !== after.type) return 'Its type changes.';
  if (!sameJson(before.choices, after.choices)) return 'Its choices change.';
  return before.name === after.name ? undefined : `It was called ${before.name}.`;
}

/** Says, by input, what a move between two versions means for a resource. Required ones come first. */
export function versionNews(from: BlueprintInfo, to: BlueprintInfo, loaded: LoadedInputs) {
  const variables = [...to.variables].sort((a, b) => Number(b.required) - Number(a.required));
  const news = new Map<string, string>();
  for (const variable of variables) {
    const { name } = variable;
    const set =
      ownValue(loaded.inputs, name) !== undefined || !!loaded.sensitive_inputs?.includes(name);
    const before = from.variables.find(other => nameIn(to, other.name) === name);
    const text = newsOf(before, variable, set);
    if (text) news.set(name, text);
  }
  return news;
}

/** A resource's inputs as another version finds them: the module's name carries over, input or not. */
export function carriedTo(
  to: BlueprintInfo | undefined,
  held: LoadedInputs & Pick<Resource, 'kept_name' | 'overrides'>,
): LoadedInputs {
  const resource = renamedFor(to, held);
  const inputs = { ...resource.inputs };
  if (to?.sets_name) delete inputs.name;
  const listed = to?.variables.some(variable => variable.name === 'name');
  if (listed && resource.kept_name !== undefined) inputs.name = resource.kept_name;
  return { ...resource, inputs };
}
