import { useState } from 'react';
import { Checkbox, CheckboxGroup, Text } from '@backstage/ui';
import { FormDialog } from '../../parts/FormDialog';
import { words } from '../../text/names';
import type { DialogProps } from '../props';

const effects = {
  revert:
    'Rigger puts back what is listed here. That may restart an instance. If more has changed since, the plan waits for you to confirm it.',
  accept: 'The values in the cloud become the inputs, and are committed to the repository.',
  ignore: 'From now on Rigger leaves these attributes as it finds them.',
};

const MOST_NAMED = 100;

export type DriftAnswer = keyof typeof effects;

/** Confirms an answer to drift. Accept and ignore can be narrowed to some attributes. */
export function DriftDialog(props: DialogProps & { answer: DriftAnswer }) {
  const { resource, answer, onSubmitted, onClose } = props;
  const drifted = (resource.drift.changes ?? []).flatMap(({ address, attributes = [] }) =>
    attributes.map(({ path }) => `${address}.${path}`),
  );
  const [chosen, setChosen] = useState(drifted);
  const narrows = answer !== 'revert' && drifted.length > 0;
  // A revert names what was on show, so that Rigger refuses it if a check has found more since.
  const named = narrows || chosen.length <= MOST_NAMED;
  const decision = { decision: answer, attributes: named ? chosen : undefined };
  return (
    <FormDialog
      title={`${words(answer)} drift`}
      submitLabel={words(answer)}
      ready={!narrows || chosen.length > 0}
      onSubmit={rigger => rigger.decideDrift(resource.id, decision).then(onSubmitted)}
      onClose={onClose}
    >
      <Text as="p">{effects[answer]}</Text>
      {answer === 'revert' && (
        <ul aria-label="What is put back" style={{ margin: 0, overflowWrap: 'anywhere' }}>
          {(resource.drift.changes ?? []).map(({ address, attributes = [] }) => (
            <li key={address}>
              <Text>
                {address}
                {attributes.length > 0 && `: ${attributes.map(({ path }) => path).join(', ')}`}
              </Text>
            </li>
          ))}
        </ul>
      )}
      {narrows && (
        <CheckboxGroup label="Attributes" value={chosen} onChange={setChosen}>
          {drifted.map(attribute => (
            <Checkbox key={attribute} value={attribute}>
              {attribute}
            </Checkbox>
          ))}
        </CheckboxGroup>
      )}
    </FormDialog>
  );
}
