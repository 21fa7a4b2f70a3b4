import { useQuery } from '../data/useQuery';
import { monthly } from '../text/money';
import { ChoiceField } from './ChoiceField';
import { answersIn, blueprintOf, fold, wholeRegion, type FieldProps } from './form';

/** The instance types that the form's owner may use, priced for the form's region. */
export function InstanceTypeField(field: FieldProps) {
  const { owner, environment, region } = answersIn(field.formContext?.formData);
  const filter = {
    owner,
    environment,
    region: wholeRegion(region),
    blueprint: blueprintOf(field),
    version: fold(field.uiSchema['ui:options']?.version),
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
