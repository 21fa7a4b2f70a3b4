import { Alert } from '@backstage/ui';
import { needsReview } from '../props';

/** Says that a rule holds the settings on the screen, if one does. */
export function ReviewNote({ error }: { error?: Error }) {
  if (!needsReview(error)) return null;
  return (
    <Alert
      icon
      status="warning"
      title={error.problem.detail}
      description="It goes with an apply, whose plan you see first."
    />
  );
}
