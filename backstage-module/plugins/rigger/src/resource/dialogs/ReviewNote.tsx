import { Alert } from '@backstage/ui';
import type { RiggerError } from '@rigger/backstage-plugin-common';
import { needsReview } from '../props';

/** Says that a rule holds the settings on the screen, if one does. */
export function ReviewNote({ error }: { error?: Error }) {
  if (!needsReview(error)) return null;
  return (
    <Alert
      icon
      status="warning"
      title={(error as RiggerError).problem.detail}
      description="It goes with an apply, whose plan you see first."
    />
  );
}
