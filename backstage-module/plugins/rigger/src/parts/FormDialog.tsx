import { useId, type FormEvent, type ReactNode } from 'react';
import { Button, Dialog, DialogBody, DialogFooter, DialogHeader, Flex } from '@backstage/ui';
import { useCommand, type Command } from '../data/useCommand';
import { ErrorAlert } from './ErrorAlert';

interface FormDialogProps {
  title: string;
  submitLabel: string;
  /** Whether the form is complete. */
  ready?: boolean;
  destructive?: boolean;
  width?: number;
  onSubmit: Command;
  onClose: () => void;
  children: ReactNode;
}

/** A form that closes once Rigger accepts it. A refusal shows in place and keeps what was typed. */
export function FormDialog(props: FormDialogProps) {
  const { ready = true, width = 520, onClose } = props;
  const formId = useId();
  const { busy, error, send } = useCommand();

  function submit(event: FormEvent) {
    event.preventDefault();
    if (ready && !busy) send(rigger => props.onSubmit(rigger).then(onClose));
  }

  return (
    <Dialog isOpen isDismissable={false} width={width} onOpenChange={onClose}>
      <DialogHeader>{props.title}</DialogHeader>
      <DialogBody>
        <form id={formId} onSubmit={submit}>
          <Flex direction="column" gap="4">
            {props.children}
          </Flex>
        </form>
      </DialogBody>
      {error && (
        <Flex direction="column" px="3" pb="3">
          <ErrorAlert error={error} />
        </Flex>
      )}
      <DialogFooter>
        <Button variant="secondary" onPress={onClose}>
          Cancel
        </Button>
        <Button
          type="submit"
          form={formId}
          destructive={props.destructive}
          isDisabled={!ready}
          isPending={busy}
        >
          {props.submitLabel}
        </Button>
      </DialogFooter>
    </Dialog>
  );
}
