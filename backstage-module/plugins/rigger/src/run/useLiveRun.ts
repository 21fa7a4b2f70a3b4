import { useEffect, useState } from 'react';
import { useApi } from '@backstage/core-plugin-api';
import type { LogLine } from '@rigger/backstage-plugin-common';
import { riggerApiRef } from '../api';
import { useRun } from '../data/useRun';

export interface Log {
  lines: LogLine[];
  state: 'connecting' | 'live' | 'reconnecting' | 'ended';
  /** Why the stream cannot go on. */
  error?: Error;
}

const unopened: Log = { lines: [], state: 'connecting' };

/** Follows a run and its log until the run has finished. */
export function useLiveRun(id: string) {
  const rigger = useApi(riggerApiRef);
  const [log, setLog] = useState(unopened);
  // The stream says when the run has changed. Reading it then also tells what this user may do.
  const query = useRun(id, 5_000);
  const { reload } = query;

  useEffect(() => {
    const leaving = new AbortController();
    async function follow() {
      for await (const event of rigger.followRun(id, { signal: leaving.signal })) {
        if (event.type === 'log') {
          setLog(({ lines }) => ({ lines: [...lines, event.line], state: 'live' }));
        } else if (event.type === 'reconnecting') {
          setLog(({ lines }) => ({ lines, state: 'reconnecting' }));
        } else {
          setLog(({ lines }) => ({ lines, state: event.type === 'end' ? 'ended' : 'live' }));
          reload();
        }
      }
    }
    setLog(unopened);
    follow().catch((error: Error) => {
      if (!leaving.signal.aborted) setLog(({ lines }) => ({ lines, state: 'ended', error }));
    });
    return () => leaving.abort();
  }, [rigger, id, reload]);

  return { query, log };
}
