import { useState } from 'react';
import { Flex } from '@backstage/ui';
import { isRetired, type Run, type Submission } from '@rigger/backstage-plugin-common';
import { useResource } from '../data/useResource';
import { Panel } from '../parts/Panel';
import { Actions } from '../resource/Actions';
import { PreviewDialog } from '../resource/dialogs/PreviewDialog';
import { HalfDone, isHalfDone } from '../stack/HalfDone';

interface NextStepsProps {
  /** One that failed or was cancelled. */
  run: Run;
  onStarted: (submission: Submission) => void;
}

/** The resource's actions under its latest run, so that the advice of a failure can be followed there. */
export function NextSteps({ run, onStarted }: NextStepsProps) {
  const { value: resource, reload } = useResource(run.resource_id);
  const [proposal, setProposal] = useState<Submission>();
  if (!resource || isRetired(resource)) return null;
  if (resource.last_run_id !== run.id && !(run.background && run.revision >= resource.revision)) {
    return null;
  }

  const onSubmitted = (submission: Submission) =>
    submission.pull_request_url ? setProposal(submission) : onStarted(submission);
  return (
    <Panel title="Next steps">
      <Flex direction="column" gap="4">
        {isHalfDone(resource) && <HalfDone resource={resource} />}
        <Actions resource={resource} onChange={reload} onSubmitted={onSubmitted} />
      </Flex>
      {proposal && <PreviewDialog submission={proposal} onClose={() => setProposal(undefined)} />}
    </Panel>
  );
}
