import {
  defaultInWords,
  ownValue,
  sameJson,
  type BlueprintInfo,
  type LoadedInputs,
  type Resource,
  type Variable,
} from '@rigger/backstage-plugin-common';

function newsOf(before: Variable | undefined, after: Variable, set: boolean): string | undefined {
  if (!before) return 'New in this version.';
  if (!set && after.required) return 'It is required from this version on.';
  if (!set && !sameJson(before.default, after.default)) {
    return `Its default changes. It was ${defaultInWords(before.default) ?? 'none'}.`;
  }
  if (before.type !== after.type) return 'Its type changes.';
  return sameJson(before.choices, after.choices) ? undefined : 'Its choices change.';
}

/** Says, by input, what a move between two versions means for a resource. Required ones come first. */
export function versionNews(from: BlueprintInfo, to: BlueprintInfo, loaded: LoadedInputs) {
  const variables = [...to.variables].sort((a, b) => Number(b.required) - Number(a.required));
  const news = new Map<string, string>();
  for (const variable of variables) {
    const { name } = variable;
    const set =
      ownValue(loaded.inputs, name) !== undefined || !!loaded.sensitive_inputs?.includes(name);
    const before = from.variables.find(other => other.name === name);
    const text = newsOf(before, variable, set);
    if (text) news.set(name, text);
  }
  return news;
}

/** A resource's inputs as another version finds them: the module's name carries over, input or not. */
export function carriedTo(
  to: BlueprintInfo | undefined,
  resource: LoadedInputs & Pick<Resource, 'kept_name'>,
): LoadedInputs {
  const inputs = { ...resource.inputs };
  if (to?.sets_name) delete inputs.name;
  const listed = to?.variables.some(variable => variable.name === 'name');
  if (listed && resource.kept_name !== undefined) inputs.name = resource.kept_name;
  return { ...resource, inputs };
}
