import { useState } from 'react';
import {
  changedSince,
  changesOf,
  marksOf,
  problemsOf,
  withoutAnswers,
  type BlueprintInfo,
  type Draft,
  type LoadedInputs,
} from '@rigger/backstage-plugin-common';
import { reloadOf, type Reload } from './Outdated';

/** Keeps what a dialog's InputsForm has been given. The blueprint may still be loading. */
export function useDraft(blueprint: BlueprintInfo | undefined, loaded: LoadedInputs) {
  const [draft, setDraft] = useState<Draft>({});
  const [showProblems, setShowProblems] = useState(false);
  const [reload, setReload] = useState<Reload>();
  const inputs = blueprint ?? { variables: [] };
  return {
    form: { loaded, draft, onChange: setDraft, showProblems },
    changes: changesOf(inputs, loaded, draft),
    reloaded: { reload, variables: inputs.variables },
    /** Gives up the answers for the inputs that differ in what is about to be loaded. */
    rebase(present: LoadedInputs) {
      const changed = changedSince(marksOf(loaded), present);
      setReload(reloadOf(changed, draft));
      setDraft(latest => withoutAnswers(latest, changed));
    },
    /** Says whether the draft can be sent, and from then on has the form point out why not. */
    check() {
      setShowProblems(true);
      return problemsOf(inputs, loaded, draft).length === 0;
    },
  };
}
