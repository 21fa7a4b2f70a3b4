import { createContext, useContext, useId, useLayoutEffect, useRef, type ReactNode } from 'react';
import useUpdateEffect from 'react-use/esm/useUpdateEffect';
import { Flex, Text } from '@backstage/ui';
import { RiggerError } from '@rigger/backstage-plugin-common';

/** A form's refusal, and the ways for a field to say that it shows it, or has outdated it. */
export const Refusal = createContext<{
  error?: Error;
  setShown?: (shown: boolean) => void;
  clear?: () => void;
}>({});

interface Marks {
  isInvalid: boolean;
  validationBehavior: 'aria';
  'aria-describedby'?: string;
}

interface AtFieldProps {
  /** The field as the API names it. A fault in any part of it counts. */
  name: string;
  /** The value of a select, whose change the form does not hear of. */
  choice?: string;
  children: (marks: Marks) => ReactNode;
}

/** Shows a refusal under the field that it blames. */
export function AtField({ name, choice, children }: AtFieldProps) {
  const { error, setShown, clear } = useContext(Refusal);
  useUpdateEffect(() => clear?.(), [choice]);
  const id = useId();
  const note = useRef<HTMLDivElement>(null);
  const blamed = (error instanceof RiggerError && error.problem.field) || '';
  const mine = blamed === name || blamed.startsWith(`${name}.`) || blamed.startsWith(`${name}[`);

  useLayoutEffect(() => {
    if (!mine) return undefined;
    setShown?.(true);
    note.current?.scrollIntoView({ block: 'nearest' });
    return () => setShown?.(false);
  }, [mine, error, setShown]);

  return (
    <Flex direction="column" gap="1">
      {/* With the browser's own validation, a marked field would block the form. */}
      {children({
        isInvalid: mine,
        validationBehavior: 'aria',
        'aria-describedby': mine ? id : undefined,
      })}
      {mine && (
        <div ref={note} id={id} role="alert">
          <Text variant="body-small" color="danger">
            {error?.message}
          </Text>
        </div>
      )}
    </Flex>
  );
}
