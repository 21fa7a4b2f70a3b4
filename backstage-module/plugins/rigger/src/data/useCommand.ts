import { useRef, useState } from 'react';
import { useApi } from '@backstage/core-plugin-api';
import type { RiggerClient } from '@rigger/backstage-plugin-common';
import { riggerApiRef } from '../api';

/** Something that a user asks of Rigger. */
export type Command = (rigger: RiggerClient) => Promise<unknown>;

/** Sends commands one at a time, and keeps the latest failure to show. */
export function useCommand() {
  const rigger = useApi(riggerApiRef);
  const [state, setState] = useState<{ busy: boolean; error?: Error }>({ busy: false });
  // The state shows too late to stop a second press in the same moment.
  const sending = useRef(false);

  async function send(command: Command) {
    if (sending.current) return;
    sending.current = true;
    setState({ busy: true });
    try {
      await command(rigger);
      setState({ busy: false });
    } catch (error) {
      setState({ busy: false, error: error as Error });
    } finally {
      sending.current = false;
    }
  }
  const clear = () => setState(({ busy }) => ({ busy }));
  return { ...state, send, clear };
}
