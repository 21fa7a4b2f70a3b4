import { useState } from 'react';
import useDebounce from 'react-use/esm/useDebounce';

/** Gives the text once typing has paused. */
export function useDebounced(text: string): string {
  const [settled, setSettled] = useState(text);
  useDebounce(() => setSettled(text), 250, [text]);
  return settled;
}
