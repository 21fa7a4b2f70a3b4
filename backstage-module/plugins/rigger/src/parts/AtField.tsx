import { createContext, useContext, useId, useLayoutEffect, useRef, type ReactNode } from 'react';
import useUpdateEffect from 'react-use/esm/useUpdateEffect';
import { Flex, Select, Text, TextField, type TextFieldProps } from '@backstage/ui';
import { RiggerError } from '@rigger/backstage-plugin-common';

/** A form's refusal, and the ways for a field to say that it shows it, or has outdated it. */
export const Refusal = createContext<{
  error?: Error;
  setShown?: (shown: boolean) => void;
  clear?: () => void;
}>({});

/** Takes over a form's refusal if that blames the caller's field, and scrolls the anchor into view. */
export function useRefusal(blames: (field: string) => boolean) {
  const { error, setShown } = useContext(Refusal);
  const anchor = useRef<HTMLDivElement>(null);
  const mine = error instanceof RiggerError && blames(error.problem.field ?? '');
  useLayoutEffect(() => {
    if (!mine) return undefined;
    setShown?.(true);
    anchor.current?.scrollIntoView({ block: 'nearest' });
    return () => setShown?.(false);
  }, [mine, error, setShown]);
  return { anchor, message: mine ? error.message : undefined };
}

interface Marks {
  isInvalid: boolean;
  validationBehavior: 'aria';
  'aria-describedby'?: string;
}

interface AtFieldProps {
  /** The field as the API names it. A fault in any part of it counts. */
  name: string;
  children: (marks: Marks) => ReactNode;
}

/** Shows a refusal under the field that it blames. */
export function AtField({ name, children }: AtFieldProps) {
  const id = useId();
  const { anchor, message } = useRefusal(
    field => field === name || field.startsWith(`${name}.`) || field.startsWith(`${name}[`),
  );
  return (
    <Flex direction="column" gap="1">
      {/* With the browser's own validation, a marked field would block the form. */}
      {children({
        isInvalid: !!message,
        validationBehavior: 'aria',
        'aria-describedby': message && id,
      })}
      {message && (
        <div ref={anchor} id={id} role="alert">
          <Text variant="body-small" color="danger">
            {message}
          </Text>
        </div>
      )}
    </Flex>
  );
}

/** A text field with its refusal. */
export function TextAt({ name, ...field }: TextFieldProps & { name: string }) {
  return <AtField name={name}>{marks => <TextField {...marks} {...field} />}</AtField>;
}

interface SelectAtProps {
  name: string;
  label: string;
  description?: string;
  search?: true;
  isDisabled?: boolean;
  options: { id: string; label: string }[];
  value?: string;
  onChange: (id: string) => void;
}

/** A list to choose from, with its refusal. */
export function SelectAt({ name, value, onChange, ...field }: SelectAtProps) {
  const { clear } = useContext(Refusal);
  // The form does not hear of a select's change.
  useUpdateEffect(() => clear?.(), [value]);
  return (
    <AtField name={name}>
      {marks => (
        <Select {...marks} {...field} value={value ?? null} onChange={id => onChange(String(id))} />
      )}
    </AtField>
  );
}
