import { useId, useState, type FormEvent, type ReactNode } from 'react';
import { Button, Dialog, DialogBody, DialogFooter, DialogHeader, Flex } from '@backstage/ui';
import { RiggerError } from '@rigger/backstage-plugin-common';
import { useCommand, type Command } from '../data/useCommand';
import { OUTDATED, Outdated } from '../inputs/Outdated';
import { Refusal } from './AtField';
import { ErrorAlert } from './ErrorAlert';
import { useLegible } from './useLegible';

interface FormDialogProps {
  title: string;
  submitLabel: string;
  /** For a form in which Cancel would mean something else. */
  closeLabel?: string;
  /** Whether the form is complete. */
  ready?: boolean;
  /** Asked on each submit. It holds the form back by saying no, and marks the fields at fault. */
  check?: () => boolean;
  destructive?: boolean;
  width?: number;
  /** What Rigger has already said against the values on the screen. */
  refusal?: Error;
  /** The caller shows a further step once Rigger accepts the form, so that does not close it. */
  goesOn?: boolean;
  onSubmit: Command;
  /** Loads the present values, should Rigger say that those on the screen are out of date. */
  onOutdated?: Command;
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
  const { ready = true, width = 520, onOutdated, onClose } = props;
  const formId = useId();
  const legible = useLegible();
  const { busy, send, clear, ...sent } = useCommand();
  const error = sent.error ?? props.refusal;
  const outdated = error instanceof RiggerError && error.problem.code === OUTDATED;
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
    send(rigger => props.onSubmit(rigger).then(props.goesOn ? undefined : onClose));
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
          {outdated && onOutdated ? (
            <Outdated
              message={error.problem.detail}
              onLoad={rigger => onOutdated(rigger).then(clear)}
            />
          ) : (
            <ErrorAlert error={error} />
          )}
        </Flex>
      )}
      <DialogFooter>
        <Button variant="secondary" onPress={onClose}>
          {props.closeLabel ?? 'Cancel'}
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
