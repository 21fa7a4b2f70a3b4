import {
  ownValue,
  type BlueprintInfo,
  type InputChanges,
  type LoadedInputs,
  type Promotion,
  type Request,
  type Resource,
  type Variable,
} from '@rigger/backstage-plugin-common';

/** One promotion that Rigger offers. It has no target if the sibling is yet to be made. */
export interface Offer {
  source: Resource;
  target?: Resource;
  promotion: Promotion;
}

/** What is secret in the source is secret in the sibling, even if this version does not say so. */
export function withSecrets(blueprint: BlueprintInfo, source: Resource): BlueprintInfo {
  const variables = blueprint.variables.map(variable =>
    source.sensitive_inputs?.includes(variable.name) ? { ...variable, sensitive: true } : variable,
  );
  return { ...blueprint, variables };
}

/** What the sibling has after a promotion that gives nothing. It keeps its value of each of `own`. */
export function inherited(
  { source, target, promotion }: Offer,
  own: string[],
  variables: Variable[] = [],
): LoadedInputs {
  const snapshot = variables.find(variable => variable.snapshot_of)?.name;
  // The value of a reference is an id of the source's environment.
  const stays = (name: string) =>
    name === snapshot || own.includes(name) || !!ownValue(source.references, name);
  const copied = Object.entries(source.inputs).filter(([name]) => !stays(name));
  const referred = Object.entries(promotion.references ?? {}).filter(
    ([name]) => stays(name) || !target?.overrides?.includes(name),
  );
  const references = Object.fromEntries(referred);
  const kept = Object.entries(target?.inputs ?? {}).filter(
    ([name]) => stays(name) || !!ownValue(references, name),
  );
  return {
    inputs: Object.fromEntries([...copied, ...kept]),
    references,
    sensitive_inputs: target?.sensitive_inputs,
  };
}

/**
 * Words a form's changes as a promotion takes them. There, null has an input follow the source
 * again, so it is for those that are `released`, and an emptied input goes under `without`.
 */
export function asPromotion(
  { inputs, references }: InputChanges,
  released: string[],
): Pick<Request, 'inputs' | 'references' | 'without'> {
  const without = Object.keys(inputs).filter(name => inputs[name] === null);
  const following = released.filter(name => !without.includes(name)).map(name => [name, null]);
  const given = Object.entries(inputs).filter(([, value]) => value !== null);
  return { inputs: Object.fromEntries([...following, ...given]), references, without };
}

/** The path that the sibling has or, for a new one, the source's within the new environment's folder. */
export function suggestedPath({ source, target, promotion }: Offer): string {
  if (target || !source.deliver?.vault_path) return target?.deliver?.vault_path ?? '';
  const parts = source.deliver.vault_path.split('/');
  return [promotion.environment, ...parts.filter(part => part !== source.environment)].join('/');
}
