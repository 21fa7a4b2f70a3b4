import { Alert, Button, Flex } from '@backstage/ui';
import { ownValue, titleOf, type Draft, type Variable } from '@rigger/backstage-plugin-common';
import { useCommand, type Command } from '../data/useCommand';
import { ErrorAlert } from '../parts/ErrorAlert';

/** The code with which Rigger refuses what was written against values that have changed since. */
export const OUTDATED = 'precondition_failed';

/** Says that a form's values are out of date, and offers the present ones. */
export function Outdated({ message, onLoad }: { message: string; onLoad: Command }) {
  const { busy, error, send } = useCommand();
  return (
    <Flex direction="column" gap="2" align="start" data-refused>
      <Alert
        role="alert"
        icon
        status="warning"
        title={message}
        description="Nothing was changed. Load the present values to go on. What you entered for other inputs stays."
      />
      <Button size="small" variant="secondary" isPending={busy} onPress={() => send(onLoad)}>
        Load the present values
      </Button>
      <ErrorAlert error={error} />
    </Flex>
  );
}

/** What loading the present values did to a form. */
export interface Reload {
  changed: string[];
  /** Those of them for which the person had entered something. */
  replaced: string[];
}

export function reloadOf(changed: string[], draft: Draft): Reload {
  return { changed, replaced: changed.filter(name => ownValue(draft, name)) };
}

/** Says which inputs have new values, and which the person must edit again. */
export function Reloaded({ reload, variables }: { reload?: Reload; variables?: Variable[] }) {
  if (!reload) return null;
  const titles = (names: string[]) =>
    names.map(name => titleOf(variables?.find(v => v.name === name) ?? { name })).join(', ');
  const { changed, replaced } = reload;
  const lines = [
    changed.length > 0 && `Changed: ${titles(changed)}.`,
    replaced.length > 0 && `Make your own change to ${titles(replaced)} again.`,
  ];
  return (
    <Alert
      role="status"
      icon
      title="These are the present values."
      description={lines.filter(Boolean).join(' ')}
    />
  );
}
