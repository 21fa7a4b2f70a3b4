/** Waits longer after each failure in a row, up to five seconds. Rejects when the signal fires. */
export function backOff(failures: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const timer = setTimeout(settle, Math.min(100 * 2 ** failures, 5000));
    signal?.addEventListener('abort', settle);

    function settle() {
      clearTimeout(timer);
      signal?.removeEventListener('abort', settle);
      if (signal?.aborted) reject(signal.reason);
      else resolve();
    }
  });
}
