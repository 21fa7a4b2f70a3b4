/**
 * Cuts a line at each occurrence of the search text, which is taken literally and in any case.
 * The occurrences are at the odd indices, so a single piece means that there is none.
 */
export function splitAtMatches(text: string, search: string): string[] {
  if (!search) return [text];
  return text.split(new RegExp(`(${search.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')})`, 'i'));
}
