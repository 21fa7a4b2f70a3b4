import type { Outlook, Settings } from '@rigger/backstage-plugin-common';
import { useDebounced } from './useDebounced';
import { useQuery } from './useQuery';

/** What Rigger would make of settings that are being typed. It is empty until that is known. */
export function useOutlook(id: string, settings?: Settings): { value?: Outlook; error?: Error } {
  const typed = JSON.stringify(settings ?? null);
  const settled = useDebounced(typed);
  const { value, error } = useQuery(
    async rigger => {
      const asked: Settings | null = JSON.parse(settled);
      return asked ? rigger.validateSettings(id, asked) : undefined;
    },
    [id, settled],
    30_000,
  );
  return settled === typed ? { value, error } : {};
}
