import { Alert, ButtonLink } from '@backstage/ui';
import type { Resource } from '@rigger/backstage-plugin-common';
import { useRunHref } from '../routes';

/** Points to the run in progress, or to the one that ended early. */
export function RunNotice({ resource }: { resource: Resource }) {
  const runHref = useRunHref();
  const { active_run_id: active, last_run_id: last, error, status } = resource;
  const runId = active ?? error?.run_id ?? last;
  const link = runId && (
    <ButtonLink size="small" variant="secondary" href={runHref(runId)}>
      View run
    </ButtonLink>
  );
  if (status === 'awaiting_approval') {
    return <Alert icon status="warning" title="A run waits for a decision." customActions={link} />;
  }
  if (active)
    return <Alert icon status="info" title="A run is in progress." customActions={link} />;
  // The notice on drift says what is missing, and offers to make it again.
  if (!error || error.code === 'missing') return null;
  const words = [error.message, error.hint].filter(Boolean).join(' ');
  if (status !== 'failed') {
    const title =
      error.code === 'cancelled'
        ? 'The last request had begun when it was cancelled.'
        : 'The last request failed, and changed nothing.';
    return <Alert icon status="warning" title={title} description={words} customActions={link} />;
  }
  return (
    <Alert
      icon
      status="danger"
      title={error.message}
      description={error.hint}
      customActions={link}
    />
  );
}
