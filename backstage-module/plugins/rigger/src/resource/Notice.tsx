import { Alert } from '@backstage/ui';
import { riggerChangePermission } from '@rigger/backstage-plugin-common';
import { useCommand, type Command } from '../data/useCommand';
import { ActionButton } from '../parts/ButtonRow';
import { ErrorAlert } from '../parts/ErrorAlert';

interface NoticeProps {
  status: 'info' | 'warning' | 'danger';
  title: string;
  description: string;
  /** The words on its button. Without them it has none. */
  label?: string;
  denied?: string;
  command: Command;
}

/** Something to know about a resource, with the one button that answers it. */
export function Notice({ label, denied, command, ...alert }: NoticeProps) {
  const { busy, error, send } = useCommand();
  const button = label && (
    <ActionButton
      permission={riggerChangePermission}
      denied={denied}
      isPending={busy}
      onPress={() => send(command)}
    >
      {label}
    </ActionButton>
  );
  return (
    <>
      <Alert icon {...alert} customActions={button} />
      <ErrorAlert error={error} />
    </>
  );
}
