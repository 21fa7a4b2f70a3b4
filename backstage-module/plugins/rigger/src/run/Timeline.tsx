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
    '&[data-first=true]': { gridColumnStart: 1 },
    '&[data-last=false]::after': {
      content: '""',
      gridArea: '1 / 3',
      borderTop: '1px solid var(--bui-border-2)',
    },
  },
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

/** The steps that a run has taken so far, with how long each took. Each attempt starts a row. */
export function Timeline({ run }: { run: Run }) {
  const classes = useStyles();
  useInterval(useUpdate(), isFinished(run) ? null : 1_000);
  if (run.steps.length === 0) {
    // A forget, a restore and a cut wait for a review, and never for a worker.
    const idle = isFinished(run) || run.status === 'awaiting_approval';
    return idle ? null : <Text color="secondary">Waiting for a worker.</Text>;
  }
  return (
    <ol aria-label="Steps" className={classes.steps}>
      {withApproval(run).map((step, index, steps) => {
        const status = statusOf(step, run);
        return (
          <li
            key={index}
            className={classes.step}
            data-first={steps[index - 1]?.attempt !== step.attempt}
            data-last={steps[index + 1]?.attempt !== step.attempt}
          >
            <StatusIcon status={status} />
            <Text>
              {words(step.name)}
              {status === 'failed' && <VisuallyHidden>failed</VisuallyHidden>}
            </Text>
            <Text variant="body-small" color="secondary" className={classes.duration}>
              {lengthOf(step, status)}
            </Text>
          </li>
        );
      })}
    </ol>
  );
}
