import { useState } from 'react';
import { useApi } from '@backstage/core-plugin-api';
import type { RiggerClient } from '@rigger/backstage-plugin-common';
import { riggerApiRef } from '../api';

/** Something that a user asks of Rigger. */
export type Command = (rigger: RiggerClient) => Promise<unknown>;

/** Sends commands, and keeps the latest failure to show. */
export function useCommand() {
  const rigger = useApi(riggerApiRef);
  const [state, setState] = useState<{ busy: boolean; error?: Error }>({ busy: false });

  async function send(command: Command) {
    setState({ busy: true });
    try {
      await command(rigger);
      setState({ busy: false });
    } catch (error) {
      setState({ busy: false, error: error as Error });
    }
  }
  const clear = () => setState(({ busy }) => ({ busy }));
  return { ...state, send, clear };
}
