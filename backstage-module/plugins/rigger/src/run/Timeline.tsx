import { Fragment } from 'react';
import useInterval from 'react-use/esm/useInterval';
import useUpdate from 'react-use/esm/useUpdate';
import { Text, VisuallyHidden } from '@backstage/ui';
import { makeStyles } from '@material-ui/core/styles';
import { isFinished, type Run, type RunStatus, type Step } from '@rigger/backstage-plugin-common';
import { StatusIcon } from '../parts/StatusLabel';
import { words } from '../text/names';
import { duration } from '../text/time';

const useStyles = makeStyles({
  steps: {
    display: 'grid',
    gridTemplateColumns: 'repeat(auto-fill, minmax(112px, 1fr))',
    gap: '12px 8px',
    margin: 0,
    padding: 0,
  },
  step: {
    display: 'grid',
    gridTemplateColumns: 'auto auto 1fr',
    alignItems: 'center',
    columnGap: 6,
    whiteSpace: 'nowrap',
    '&[data-last=false]::after': {
      content: '""',
      gridArea: '1 / 3',
      borderTop: '1px solid var(--bui-border-2)',
    },
  },
  heading: { display: 'block', gridColumn: '1 / -1', marginBottom: -6 },
  duration: { gridArea: '2 / 2 / 3 / 4' },
});

function statusOf(step: Step, run: Run): RunStatus {
  if (step.failed) return run.status === 'cancelled' ? 'cancelled' : 'failed';
  // A plan that had to stop for a consent has not been made.
  const held = run.status === 'awaiting_approval' && !run.plan && step === run.steps.at(-1);
  if (held) return 'awaiting_approval';
  if (step.finished_at) return 'succeeded';
  return isFinished(run) || step.attempt < run.attempt ? 'cancelled' : 'applying';
}

function lengthOf(step: Step, status: RunStatus): string {
  if (!step.finished_at && status !== 'applying') return 'interrupted';
  const end = step.finished_at ? Date.parse(step.finished_at) : Date.now();
  return duration(end - Date.parse(step.started_at));
}

/** The wait for a decision is no work of a worker's, but it belongs between the two attempts. */
function withApproval({ steps, approval }: Run): Step[] {
  const decided = approval?.decided_at;
  if (!decided) return steps;
  const before = steps.filter(step => Date.parse(step.started_at) < Date.parse(decided));
  const last = before.at(-1);
  if (!last?.finished_at) return steps;
  const wait: Step = {
    name: 'approval',
    attempt: last.attempt,
    started_at: last.finished_at,
    finished_at: decided,
    failed: approval.decision === 'rejected',
  };
  return [...before, wait, ...steps.slice(before.length)];
}

/** Says why a row of steps was taken, given the steps before it. */
function headingOf(step: Step, before: Step[], { options, approval }: Run): string {
  const last = before.at(-1);
  if (!last) return options.preview ? 'Preview' : 'First attempt';
  if (last.name === 'approval') {
    return approval?.kind === 'confirmation' ? 'After the confirmation' : 'After the approval';
  }
  // A run keeps only its latest wait, so a confirmation that led to a review has no step.
  const previewed = options.preview && last.name === 'check' && last.attempt === before[0].attempt;
  return previewed && !last.failed ? 'After the confirmation' : `Attempt ${step.attempt}`;
}

/** The steps that a run has taken so far, with how long each took. Each attempt starts a row. */
export function Timeline({ run }: { run: Run }) {
  const classes = useStyles();
  useInterval(useUpdate(), isFinished(run) ? null : 1_000);
  if (run.steps.length === 0) {
    // A forget, a restore and a cut wait for a review, and never for a worker.
    const idle = isFinished(run) || run.status === 'awaiting_approval';
    return idle ? null : <Text color="secondary">Waiting for a worker.</Text>;
  }
  const severalRows = run.steps.some(({ attempt }) => attempt !== run.steps[0].attempt);
  return (
    <ol aria-label="Steps" className={classes.steps}>
      {withApproval(run).map((step, index, steps) => {
        const status = statusOf(step, run);
        const startsRow = steps[index - 1]?.attempt !== step.attempt;
        return (
          <Fragment key={index}>
            {severalRows && startsRow && (
              <li className={classes.heading}>
                <Text variant="body-small" color="secondary">
                  {headingOf(step, steps.slice(0, index), run)}
                </Text>
              </li>
            )}
            <li className={classes.step} data-last={steps[index + 1]?.attempt !== step.attempt}>
              <StatusIcon status={status} />
              <Text>
                {words(step.name)}
                {status === 'failed' && <VisuallyHidden>failed</VisuallyHidden>}
              </Text>
              <Text variant="body-small" color="secondary" className={classes.duration}>
                {lengthOf(step, status)}
              </Text>
            </li>
          </Fragment>
        );
      })}
    </ol>
  );
}
