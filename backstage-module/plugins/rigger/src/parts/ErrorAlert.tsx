import { Alert, Button } from '@backstage/ui';
import { isFinished, RiggerError } from '@rigger/backstage-plugin-common';
import { useRun } from '../data/useRun';
import { Advice } from './Advice';

/** Shows a failed call as its cause and the next step. That a resource is busy shows only while it is. */
export function ErrorAlert({ error, onRetry }: { error?: Error; onRetry?: () => void }) {
  const problem = error instanceof RiggerError ? error.problem : undefined;
  const obstacle = useRun(problem?.code === 'run_active' ? problem.run_id : undefined).value;
  if (!error || (obstacle && isFinished(obstacle))) return null;
  return (
    <Alert
      role="alert"
      icon
      status={problem?.code === 'unreachable' ? 'warning' : 'danger'}
      title={<Advice text={problem?.detail ?? error.message} />}
      description={problem?.hint && <Advice text={problem.hint} />}
      customActions={
        onRetry && (
          <Button size="small" variant="secondary" onPress={onRetry}>
            Try again
          </Button>
        )
      }
    />
  );
}
