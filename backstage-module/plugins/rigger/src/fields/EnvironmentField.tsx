import { useQuery } from '../data/useQuery';
import { ChoiceField } from './ChoiceField';
import { answersIn, blueprintOf, type FieldProps } from './form';

/** The environments that the form's owner may use for its blueprint. Where there are none, there is no field. */
export function EnvironmentField(field: FieldProps) {
  const all = useQuery(rigger => rigger.getChoices({}), []);
  const { owner } = answersIn(field.formContext?.formData);
  const filter = { owner, blueprint: blueprintOf(field) };
  const { value, error } = useQuery(rigger => rigger.getChoices(filter), [filter]);
  if (!all.value?.environments && !all.error && !field.formData) return null;
  const offered =
    value &&
    new Map(
      value.environments?.map(({ name, description, reviewed }) => [
        name,
        [description, reviewed && 'Every change is reviewed.'].filter(Boolean).join(' ') ||
          undefined,
      ]),
    );
  return (
    <ChoiceField
      field={{ ...field, required: field.required || !!value?.environment_required }}
      label="Environment"
      offered={offered}
      failed={!!error}
    />
  );
}
