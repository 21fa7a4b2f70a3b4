import { useQuery } from '../data/useQuery';
import { monthly } from '../text/money';
import { ChoiceField } from './ChoiceField';
import { answersIn, blueprintOf, type FieldProps } from './form';

const WHOLE_REGION = /^[a-z]+(-[a-z]+)+-?\d+$/;

/** The instance types that the form's owner may use, priced for the form's region. */
export function InstanceTypeField(field: FieldProps) {
  const { owner, environment, region = '' } = answersIn(field.formContext?.formData);
  const filter = {
    owner,
    environment,
    region: WHOLE_REGION.test(region) ? region : undefined,
    blueprint: blueprintOf(field),
  };
  const { value, error } = useQuery(rigger => rigger.getChoices(filter), [filter]);
  const offered =
    value && new Map(value.instance_types.map(({ name, cost }) => [name, monthly(cost)]));
  return (
    <ChoiceField
      field={field}
      label={field.schema.title ?? 'Instance type'}
      offered={offered}
      failed={!!error}
    />
  );
}
