import { useState, type CSSProperties } from 'react';
import { useSearchParams } from 'react-router-dom';
import useDebounce from 'react-use/esm/useDebounce';
import { SearchField } from '@backstage/ui';
import type { Trail } from '../data/usePages';

// The fleet's filters and page live in the address, so that Back, a reload and a link keep them.

const PAGE = 'after';

/** The way to the current page of a list. */
export function useAddressTrail(): Trail {
  const [params, setParams] = useSearchParams();
  return [
    params.getAll(PAGE),
    cursors => {
      const next = new URLSearchParams(params);
      next.delete(PAGE);
      cursors.forEach(cursor => next.append(PAGE, cursor));
      setParams(next);
    },
  ];
}

/** Gives the function that sets or clears a filter, and goes back to the first page. */
export function useSetFilter() {
  const [params, setParams] = useSearchParams();
  return (key: string, value: string) => {
    if (value === (params.get(key) ?? '')) return;
    const next = new URLSearchParams(params);
    next.delete(PAGE);
    if (value) next.set(key, value);
    else next.delete(key);
    setParams(next, { replace: true });
  };
}

interface FilterFieldProps {
  /** Its key in the address. */
  name: string;
  label: string;
  placeholder?: string;
  style?: CSSProperties;
}

/** A box that shows the filter in force, and changes it once typing has paused. */
export function FilterField({ name, ...props }: FilterFieldProps) {
  const applied = useSearchParams()[0].get(name) ?? '';
  const setFilter = useSetFilter();
  const [draft, setDraft] = useState<string>();
  // A draft lasts until the address has it, or until something else changes the address.
  const [seen, setSeen] = useState(applied);
  if (seen !== applied || draft === applied) {
    setSeen(applied);
    setDraft(undefined);
  }
  useDebounce(() => draft !== undefined && setFilter(name, draft), 250, [draft]);
  return (
    <SearchField
      style={{ flex: '1 1 160px' }}
      {...props}
      value={draft ?? applied}
      onChange={setDraft}
    />
  );
}
