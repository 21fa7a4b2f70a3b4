import { Alert } from '@backstage/ui';
import {
  droppedInputs,
  ownValue,
  titleOf,
  valueInWords,
  type BlueprintInfo,
  type LoadedInputs,
} from '@rigger/backstage-plugin-common';

interface DroppedProps {
  loaded: LoadedInputs;
  /** The version that it leaves, which has the titles. */
  from?: BlueprintInfo;
  to: BlueprintInfo;
}

/** Lists the values that a move to another version loses. */
export function Dropped({ loaded, from, to }: DroppedProps) {
  const lines = droppedInputs(to, loaded).map(name => {
    const title = titleOf(from?.variables.find(variable => variable.name === name) ?? { name });
    const reference = ownValue(loaded.references, name);
    if (reference) return `${title}: from ${reference}`;
    if (loaded.sensitive_inputs?.includes(name)) return `${title}: a secret`;
    return `${title}: ${valueInWords(ownValue(loaded.inputs, name))}`;
  });
  if (lines.length === 0) return null;
  return (
    <Alert
      icon
      status="warning"
      title="The new version does not take these inputs, so their values are dropped."
      description={lines.map(line => (
        <span key={line} style={{ display: 'block', overflowWrap: 'anywhere' }}>
          {line}
        </span>
      ))}
    />
  );
}
