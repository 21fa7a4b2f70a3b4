const GITHUB_FILE = /^(https?:\/\/[^/]+\/[^/]+\/[^/]+)\/(?:blob|tree|edit)\//;

/**
 * The addresses that stand for the same file. The catalog keeps a GitHub location as it was
 * registered, but reads it, and marks its entities, with `/tree/` in place of `/blob/`.
 */
export function spellingsOf(url: string): string[] {
  if (!GITHUB_FILE.test(url)) return [url];
  return ['blob', 'tree', 'edit'].map(view => url.replace(GITHUB_FILE, `$1/${view}/`));
}
