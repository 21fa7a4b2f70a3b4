import { useEffect, useRef, useState } from 'react';

/**
 * Holds back the submission of the form around `anchor` until `release` is called. The scaffolder's
 * own validators can refuse a page, but cannot add to the answers that its last page shows.
 */
export function useHeldSubmit() {
  const anchor = useRef<HTMLDivElement>(null);
  const passing = useRef(false);
  // The state lags a render behind, and a second release would skip a page.
  const owed = useRef(false);
  const [attempts, setAttempts] = useState(0);
  const [held, setHeld] = useState(false);

  useEffect(() => {
    const form = anchor.current?.closest('form');
    const hold = (event: Event) => {
      if (passing.current || event.target !== form) return;
      event.preventDefault();
      event.stopPropagation();
      setAttempts(n => n + 1);
      setHeld(true);
      owed.current = true;
    };
    form?.addEventListener('submit', hold);
    return () => form?.removeEventListener('submit', hold);
  }, []);

  return {
    anchor,
    attempts,
    held,
    drop: () => setHeld(false),
    release() {
      if (!owed.current) return;
      owed.current = false;
      setHeld(false);
      passing.current = true;
      anchor.current?.closest('form')?.requestSubmit();
      passing.current = false;
    },
  };
}
