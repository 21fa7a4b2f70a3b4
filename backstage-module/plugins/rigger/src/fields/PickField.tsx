import { useQuery } from '../data/useQuery';
import { showValue } from '../text/diff';
import { shortRef } from '../text/names';
import { ChoiceField } from './ChoiceField';
import type { FieldProps } from './form';

const MOST_OFFERED = 500;

/** One output of each resource of a blueprint. `pick` is `BLUEPRINT.OUTPUT`. */
export function PickField({ field, pick }: { field: FieldProps; pick: string }) {
  const [blueprint, output] = pick.split('.');
  const { value, error } = useQuery(
    rigger => rigger.listResources({ blueprint, limit: MOST_OFFERED }),
    [blueprint],
  );
  const region = field.formContext?.formData?.region;
  const sources = value?.items.filter(
    source => source.outputs?.[output] && (!region || source.region === region),
  );
  const offered =
    sources &&
    new Map(
      sources.map(({ name, owner, outputs }) => [
        `${name}.${output}`.toLowerCase(),
        `${shortRef(owner)}: ${showValue(outputs[output]).slice(0, 80)}`,
      ]),
    );
  const description =
    offered?.size === 0
      ? `No ${blueprint}${region ? ` in ${region}` : ''} has one to offer. Give the value below.`
      : `Take it from a resource made with ${blueprint}, or give the value below.`;
  return (
    <ChoiceField
      field={{ ...field, schema: { ...field.schema, description } }}
      label={output}
      offered={offered}
      failed={!!error}
    />
  );
}
