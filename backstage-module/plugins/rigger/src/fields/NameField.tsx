import type { CustomFieldValidator } from '@backstage/plugin-scaffolder-react';
import TextField from '@material-ui/core/TextField';
import type { RiggerClient } from '@rigger/backstage-plugin-common';
import { riggerApiRef } from '../api';
import { useDebounced } from '../data/useDebounced';
import { useQuery } from '../data/useQuery';
import { answersIn, type Answers, type FieldProps } from './form';
import { nameVerdict, UNCHECKED_NAME } from './nameVerdict';

async function judge(rigger: RiggerClient, typed: string | undefined, form: Answers) {
  const name = typed?.trim();
  if (!name) return undefined;
  const [check, caller] = await Promise.all([rigger.checkName(name), rigger.getCaller()]);
  const holder = check.owner ? await rigger.getResource(check.name) : undefined;
  return nameVerdict(check, caller, form, holder);
}

/** Holds the form back on a name that cannot work. Without an answer from Rigger, any name passes. */
export const validateName: CustomFieldValidator<string> = async (name, field, context) => {
  const rigger = context.apiHolder.get(riggerApiRef);
  if (!rigger) return;
  const verdict = await judge(rigger, name, answersIn(context.formData)).catch(() => undefined);
  if (verdict && !verdict.ok) field.addError(verdict.message);
};

/** A resource's name, checked while it is typed. */
export function NameField(props: FieldProps) {
  const { formData = '', schema, rawErrors = [] } = props;
  const form = answersIn(props.formContext?.formData);
  const name = useDebounced(formData);
  const query = useQuery(rigger => judge(rigger, name, form), [name, form]);
  const verdict = name === formData ? query.value : undefined;

  const unchecked = query.error && UNCHECKED_NAME;
  // The form prints its own errors under the field.
  const message = verdict && !rawErrors.includes(verdict.message) ? verdict.message : undefined;
  return (
    <TextField
      id={props.idSchema.$id}
      label={schema.title ?? 'Name'}
      required={props.required}
      disabled={props.disabled}
      margin="normal"
      inputProps={{ autoFocus: props.uiSchema['ui:autofocus'] }}
      autoComplete="off"
      value={formData}
      onChange={({ target }) => props.onChange(target.value || undefined)}
      error={verdict ? !verdict.ok : rawErrors.length > 0}
      helperText={message ?? unchecked ?? schema.description ?? ' '}
      FormHelperTextProps={{ role: 'status' }}
    />
  );
}
