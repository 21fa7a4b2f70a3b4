import { useId, useState, type FormEvent, type ReactNode } from 'react';
import { Button, Dialog, DialogBody, DialogFooter, DialogHeader, Flex } from '@backstage/ui';
import { useCommand, type Command } from '../data/useCommand';
import { Refusal } from './AtField';
import { ErrorAlert } from './ErrorAlert';
import { useLegible } from './useLegible';

interface FormDialogProps {
  title: string;
  submitLabel: string;
  /** Whether the form is complete. */
  ready?: boolean;
  /** Asked on each submit. It holds the form back by saying no, and marks the fields at fault. */
  check?: () => boolean;
  destructive?: boolean;
  width?: number;
  /** What Rigger has already said against the values on the screen. */
  refusal?: Error;
  onSubmit: Command;
  onClose: () => void;
  children: ReactNode;
}

function goToFault(form: Element) {
  const field = form.querySelector('[data-refused]');
  field?.scrollIntoView({ block: 'center' });
  field?.querySelector<HTMLElement>('[aria-invalid=true]')?.focus();
}

/** A form that closes once Rigger accepts it. A refusal shows in place and keeps what was typed. */
export function FormDialog(props: FormDialogProps) {
  const { ready = true, width = 520, onClose } = props;
  const formId = useId();
  const legible = useLegible();
  const { busy, send, clear, ...sent } = useCommand();
  const error = sent.error ?? props.refusal;
  const [shownAtField, setShown] = useState(false);

  function submit(event: FormEvent) {
    event.preventDefault();
    if (!ready || busy) return;
    if (props.check?.() === false) {
      const form = event.currentTarget;
      // The marks come with the next render.
      setTimeout(() => goToFault(form));
      return;
    }
    send(rigger => props.onSubmit(rigger).then(onClose));
  }

  return (
    <Dialog className={legible} isOpen isDismissable={false} width={width} onOpenChange={onClose}>
      <DialogHeader>{props.title}</DialogHeader>
      <DialogBody>
        <form id={formId} onSubmit={submit} onChange={clear}>
          <Flex direction="column" gap="4">
            <Refusal.Provider value={{ error, setShown, clear }}>{props.children}</Refusal.Provider>
          </Flex>
        </form>
      </DialogBody>
      {error && !shownAtField && (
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
