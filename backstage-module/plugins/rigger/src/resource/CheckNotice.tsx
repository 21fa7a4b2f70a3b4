import { useEffect } from 'react';
import { Alert } from '@backstage/ui';
import { isFinished } from '@rigger/backstage-plugin-common';
import { useRun } from '../data/useRun';
import { Advice } from '../parts/Advice';

/** Follows a drift check, which as a background run leaves no trace on the resource until it ends. */
export function CheckNotice({ runId, onFinished }: { runId: string; onFinished: () => void }) {
  const run = useRun(runId).value;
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
      description={<Advice text={run.error?.hint} />}
    />
  );
}
