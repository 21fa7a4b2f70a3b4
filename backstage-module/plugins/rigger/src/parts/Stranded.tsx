import { Alert } from '@backstage/ui';
import type { Run } from '@rigger/backstage-plugin-common';

/** Why no worker can take a run, if none can. */
export function Stranded({ cause }: { cause: Run['stranded'] }) {
  if (!cause) return null;
  return <Alert icon status="warning" title={cause.message} description={cause.hint} />;
}
