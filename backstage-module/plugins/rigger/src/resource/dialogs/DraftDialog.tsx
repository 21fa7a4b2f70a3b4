import { useState, type ReactNode } from 'react';
import { RiggerError, type Request, type Submission } from '@rigger/backstage-plugin-common';
import type { Command } from '../../data/useCommand';
import { OUTDATED } from '../../inputs/Outdated';
import { FormDialog } from '../../parts/FormDialog';
import { PreviewDialog } from './PreviewDialog';

interface DraftDialogProps {
  title: string;
  request: Request;
  ready: boolean;
  check: () => boolean;
  /** Loads the present values, should Rigger say that those on the screen are out of date. */
  onOutdated?: Command;
  /** Reports that a run has begun or ended. */
  onChange: () => void;
  onClose: () => void;
  children: ReactNode;
}

/** A new resource, unless promoted, has no values to be out of date. What fails it is its name. */
function blameName({ if_revision, if_from_revision }: Request, error: unknown): never {
  const outdated = error instanceof RiggerError && error.problem.code === OUTDATED;
  if (!outdated || if_revision !== 0 || if_from_revision) throw error;
  throw new RiggerError({ ...error.problem, field: 'name', hint: 'Choose another name.' });
}

/** A form and its preview in turn. The caller holds the draft, which so outlives the preview. */
export function DraftDialog({ request, onChange, ...form }: DraftDialogProps) {
  const [submission, setSubmission] = useState<Submission>();
  function show(next?: Submission) {
    setSubmission(next);
    onChange();
  }
  function close() {
    form.onClose();
    onChange();
  }
  if (submission) {
    return <PreviewDialog submission={submission} onBack={() => show()} onClose={close} />;
  }
  return (
    <FormDialog
      {...form}
      submitLabel="Preview"
      width={760}
      goesOn
      onSubmit={rigger =>
        rigger.submit({ ...request, preview: true }).then(show, error => blameName(request, error))
      }
    />
  );
}
