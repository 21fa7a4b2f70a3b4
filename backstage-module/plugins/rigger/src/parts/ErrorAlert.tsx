import { Alert, Button } from '@backstage/ui';
import { RiggerError } from '@rigger/backstage-plugin-common';

/** Shows a failed call as its cause and the next step. */
export function ErrorAlert({ error, onRetry }: { error?: Error; onRetry?: () => void }) {
  if (!error) return null;
  const problem = error instanceof RiggerError ? error.problem : undefined;
  return (
    <Alert
      role="alert"
      icon
      status={problem?.code === 'unreachable' ? 'warning' : 'danger'}
      title={problem?.detail ?? error.message}
      description={problem?.hint}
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
