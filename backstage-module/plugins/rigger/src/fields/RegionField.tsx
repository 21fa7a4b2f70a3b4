import { useQuery } from '../data/useQuery';
import { ChoiceField } from './ChoiceField';
import { answersIn, blueprintOf, type FieldProps } from './form';

/** The regions that the form's owner may use. */
export function RegionField(field: FieldProps) {
  const { owner, environment } = answersIn(field.formContext?.formData);
  const filter = { owner, environment, blueprint: blueprintOf(field) };
  const { value, error } = useQuery(rigger => rigger.getChoices(filter), [filter]);
  const offered = value && new Map(value.regions.map(region => [region, undefined]));
  return <ChoiceField field={field} label="Region" offered={offered} failed={!!error} />;
}
