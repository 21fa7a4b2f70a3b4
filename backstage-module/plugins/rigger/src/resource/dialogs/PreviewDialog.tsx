import {
  Alert,
  ButtonLink,
  Dialog,
  DialogBody,
  DialogFooter,
  DialogHeader,
  Flex,
  Link,
  Text,
} from '@backstage/ui';
import { isFinished, type Submission } from '@rigger/backstage-plugin-common';
import { useCommand } from '../../data/useCommand';
import { useRun } from '../../data/useRun';
import { ActionButton } from '../../parts/ButtonRow';
import { ErrorAlert } from '../../parts/ErrorAlert';
import { Loaded } from '../../parts/Loaded';
import { useLegible } from '../../parts/useLegible';
import { useRunHref } from '../../routes';
import { PlanView } from '../../run/PlanView';
import { RunNotices } from '../../run/RunNotices';
import { Timeline } from '../../run/Timeline';
import { StackPlan } from '../../stack/StackPlan';
import { useStackBatch } from '../../stack/useStackBatch';
import { titleOf } from '../../text/names';

function PullRequest({ url }: { url: string }) {
  const link = (
    <ButtonLink size="small" href={url} target="_blank" rel="noreferrer">
      Open pull request
    </ButtonLink>
  );
  return (
    <Alert
      icon
      title="This owner's changes go through review."
      description="Merging the pull request applies the change."
      customActions={link}
    />
  );
}

interface PreviewDialogProps {
  submission: Submission;
  /** Returns to the form that the request came from. */
  onBack?: () => void;
  onClose: () => void;
}

/** Shows a request's plan, to be applied or discarded. */
export function PreviewDialog({ submission, onBack, onClose }: PreviewDialogProps) {
  const { id } = submission.run;
  const legible = useLegible();
  const runHref = useRunHref();
  const { busy, error, send } = useCommand();
  const query = useRun(id, 700);
  const run = query.value ?? submission.run;
  const stack = useStackBatch(run);
  const pullRequest = submission.pull_request_url;
  const confirmable = run.status === 'awaiting_approval' && run.approval?.kind === 'confirmation';
  const afterwards = confirmable && run.approval?.reasons.find(line => line.startsWith('Once '));
  // The plan shows its own warnings.
  const warnings = submission.warnings?.filter(
    ({ message }) => !run.plan?.warnings?.some(other => other.message === message),
  );
  // Leaving the dialog discards a preview. A run that plans a pull request is meant to go on.
  const undecided =
    !pullRequest && (confirmable || run.status === 'queued' || run.status === 'planning');

  // The dialog closes even if Rigger cannot be told: the card then points to the waiting run.
  const discard = () => send(rigger => rigger.cancelRun(id).finally(onClose));
  const back = () => send(rigger => rigger.cancelRun(id).finally(onBack));
  const apply = () =>
    send(rigger => rigger.approveRun(id, { plan_digest: run.approval?.plan_digest }).then(onClose));

  return (
    <Dialog
      className={legible}
      isOpen
      isDismissable={false}
      width={760}
      onOpenChange={undecided ? discard : onClose}
    >
      <DialogHeader>
        Plan for {run.resource_name}
        {run.options.operation && `: ${titleOf(run)}`}
      </DialogHeader>
      <DialogBody>
        <Flex direction="column" gap="4">
          {pullRequest && <PullRequest url={pullRequest} />}
          {warnings?.map(({ message, hint }) => (
            <Alert key={message} icon status="warning" title={message} description={hint} />
          ))}
          {!stack && <Timeline run={run} />}
          {!(confirmable && run.plan) && <RunNotices run={run} />}
          {afterwards && <Alert icon status="warning" title={afterwards} />}
          {stack && (
            <Loaded query={stack}>
              {batch => <StackPlan batch={batch} plan={run.plan} asks={run.asks} />}
            </Loaded>
          )}
          {!stack && run.plan && <PlanView plan={run.plan} asks={run.asks} />}
          <Text as="p" color="secondary">
            {undecided && 'Nothing changes until you apply the plan. '}
            <Link href={runHref(id)}>View run</Link>
          </Text>
          <ErrorAlert error={error ?? query.error} />
        </Flex>
      </DialogBody>
      <DialogFooter>
        {onBack && !pullRequest && (undecided || isFinished(run)) && (
          <ActionButton onPress={undecided ? back : onBack}>Back to editing</ActionButton>
        )}
        <ActionButton onPress={undecided ? discard : onClose}>
          {undecided ? 'Discard' : 'Done'}
        </ActionButton>
        {undecided && (
          <ActionButton
            variant="primary"
            isDisabled={!confirmable}
            isPending={busy}
            onPress={apply}
          >
            {confirmable && !run.plan ? 'Ask for the review' : 'Apply'}
          </ActionButton>
        )}
      </DialogFooter>
    </Dialog>
  );
}
