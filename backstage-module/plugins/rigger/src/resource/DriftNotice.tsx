import { useState } from 'react';
import { Alert, Flex } from '@backstage/ui';
import { riggerChangePermission } from '@rigger/backstage-plugin-common';
import { ActionButton, ButtonRow } from '../parts/ButtonRow';
import { ChangeList } from '../parts/ChangeList';
import { words } from '../text/names';
import { DriftDialog, type DriftAnswer } from './dialogs/DriftDialog';
import { Notice } from './Notice';
import { preview, type ResourceProps } from './props';

/** Shows what changed in the cloud, from what to what, and offers the owner's answers. */
export function DriftNotice(props: ResourceProps) {
  const { drift, denied, forgotten, concealed, cloud, stack, members } = props.resource;
  const [answer, setAnswer] = useState<DriftAnswer>();

  // Each member has its own drift, which the stack's graph points to.
  if (members) return null;
  if (drift.status === 'missing') {
    return (
      <Notice
        status="danger"
        title={forgotten?.length ? 'Forgotten by Rigger' : 'Deleted outside Rigger'}
        description={
          forgotten?.length
            ? `Rigger no longer looks after ${forgotten.join(', ')}. Delete whatever of it exists, then create it anew.`
            : 'Create it anew from the same inputs, or destroy the resource to retire it.'
        }
        label="Recreate"
        denied={denied?.apply}
        command={preview(props, {})}
      />
    );
  }
  if (drift.status !== 'drifted') return null;
  // Accepting changes the inputs, which a member takes from its stack.
  const answers: DriftAnswer[] = stack ? ['revert', 'ignore'] : ['revert', 'accept', 'ignore'];
  return (
    <Flex direction="column" gap="2" role="group" aria-label="Drift">
      <Alert
        icon
        status="warning"
        title="Changed outside Rigger"
        description={
          concealed
            ? 'The details are private to the owner.'
            : `Each line goes from what Rigger applied to what ${cloud} has now.`
        }
      />
      <ChangeList changes={drift.changes ?? []} />
      <ButtonRow>
        {answers.map(choice => (
          <ActionButton
            permission={riggerChangePermission}
            key={choice}
            denied={denied?.apply}
            onPress={() => setAnswer(choice)}
          >
            {words(choice)}
          </ActionButton>
        ))}
      </ButtonRow>
      {answer && <DriftDialog {...props} answer={answer} onClose={() => setAnswer(undefined)} />}
    </Flex>
  );
}
