// Only what can start markup, because the catalog's table shows the same field with its backslashes.
const INLINE = /[\\`*[<~|]|&(?=#?\w+;)|(?<![a-z\d])_|_(?![a-z\d])/gi;
const BLOCK = /^([ \t]*)([#>+=-])/gm;

/** Writes text so that a Markdown renderer shows it as it was typed. Ordinary prose is unchanged. */
export function escapeMarkdown(text: string): string {
  return text.replace(INLINE, '\\$&').replace(BLOCK, '$1\\$2');
}
