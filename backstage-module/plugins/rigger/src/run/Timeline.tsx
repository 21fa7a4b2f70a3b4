import useInterval from 'react-use/esm/useInterval';
import useUpdate from 'react-use/esm/useUpdate';
import { Text, VisuallyHidden } from '@backstage/ui';
import { makeStyles } from '@material-ui/core/styles';
import { isFinished, type Run, type RunStatus, type Step } from '@rigger/backstage-plugin-common';
import { StatusIcon } from '../parts/StatusLabel';
import { words } from '../text/names';
import { duration } from '../text/time';

const useStyles = makeStyles({
  steps: { display: 'flex', flexWrap: 'wrap', gap: '12px 8px', margin: 0, padding: 0 },
  step: {
    display: 'grid',
    gridTemplateColumns: 'auto auto 1fr',
    alignItems: 'center',
    columnGap: 6,
    flex: '0 1 128px',
    whiteSpace: 'nowrap',
    '&:not(:last-child)::after': {
      content: '""',
      gridArea: '1 / 3',
      borderTop: '1px solid var(--bui-border-2)',
    },
  },
  duration: { gridArea: '2 / 2 / 3 / 4' },
});

function statusOf(step: Step, run: Run): RunStatus {
  if (step.failed) return run.status === 'cancelled' ? 'cancelled' : 'failed';
  if (step.finished_at) return 'succeeded';
  return isFinished(run) || step.attempt < run.attempt ? 'cancelled' : 'applying';
}

function lengthOf(step: Step, status: RunStatus): string {
  if (!step.finished_at && status !== 'applying') return 'interrupted';
  const end = step.finished_at ? Date.parse(step.finished_at) : Date.now();
  return duration(end - Date.parse(step.started_at));
}

/** The steps that a run has taken so far, with how long each took. */
export function Timeline({ run }: { run: Run }) {
  const classes = useStyles();
  useInterval(useUpdate(), isFinished(run) ? null : 1_000);
  if (run.steps.length === 0) {
    return isFinished(run) ? null : <Text color="secondary">Waiting for a worker.</Text>;
  }
  return (
    <ol aria-label="Steps" className={classes.steps}>
      {run.steps.map((step, index) => {
        const status = statusOf(step, run);
        return (
          <li key={index} className={classes.step}>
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
