import { useEffect } from 'react';
import { Alert } from '@backstage/ui';
import { isFinished } from '@rigger/backstage-plugin-common';
import { useQuery } from '../data/useQuery';

/** Follows a drift check, which as a background run leaves no trace on the resource until it ends. */
export function CheckNotice({ runId, onFinished }: { runId: string; onFinished: () => void }) {
  const { value: run } = useQuery(
    rigger => rigger.getRun(runId),
    [runId],
    latest => (isFinished(latest) ? undefined : 1_000),
  );
  const finished = !!run && isFinished(run);
  useEffect(() => {
    if (finished) onFinished();
  }, [finished, onFinished]);

  if (!finished) return <Alert role="status" isPending title="Checking for drift…" />;
  if (run.status !== 'failed') return null;
  return (
    <Alert
      role="alert"
      icon
      status="danger"
      title={run.error?.message}
      description={run.error?.hint}
    />
  );
}
