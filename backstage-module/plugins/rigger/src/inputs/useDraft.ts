import { useState } from 'react';
import {
  changesOf,
  problemsOf,
  type BlueprintInfo,
  type Draft,
  type LoadedInputs,
} from '@rigger/backstage-plugin-common';

/** Keeps what a dialog's InputsForm has been given. The blueprint may still be loading. */
export function useDraft(blueprint: BlueprintInfo | undefined, loaded: LoadedInputs) {
  const [draft, setDraft] = useState<Draft>({});
  const [showProblems, setShowProblems] = useState(false);
  const inputs = blueprint ?? { variables: [] };
  return {
    form: { loaded, draft, onChange: setDraft, showProblems },
    changes: changesOf(inputs, loaded, draft),
    /** Says whether the draft can be sent, and from then on has the form point out why not. */
    check() {
      setShowProblems(true);
      return problemsOf(inputs, loaded, draft).length === 0;
    },
  };
}
