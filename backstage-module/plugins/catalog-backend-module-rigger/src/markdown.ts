// The catalog's table shows a description as it is, and the About card as Markdown. A backslash
// would show in the table, so markup is interrupted by characters that have no width instead.

/** Markdown takes this one for a letter. */
const BREAK = '\u200b';
/** Markdown takes this one for a space, and no emphasis begins before a space. */
const GAP = '\ufeff';

// A link, a tag, an entity or an escape, up to the point at which it can be interrupted.
const INLINE = /\](?=\(|:)|<(?=[a-z/!?]|\S+@)|&(?=#?\w+;)|\\(?=[!-/:-@[-`{-~\n])/gi;
// A heading, a list, a quotation, a fence, a rule, the line under a table's head, or indented code.
const BLOCK =
  /^(?=[ \t]*(?:(?:#+|[-+*]|\d+[.)])(?:[ \t]|$)|>|```|~~~|[-=_*:|][-=_*:| \t]*$)|(?: {4}| *\t)[ \t]*\S)/gm;
// A run of marks that a later one could close.
const EMPHASIS = /(\*+(?!\*)|~+(?!~)|(?<![\p{L}\p{N}_])_+(?!_))(?=\S)/gu;

/**
 * Writes text so that it looks as it was typed, with or without a Markdown renderer. Text without
 * markup is unchanged. Only backticks cannot be stopped this way: what a pair holds shows as code.
 */
export function disarmMarkdown(text: string): string {
  return text
    .replace(INLINE, `$&${BREAK}`)
    .replace(BLOCK, BREAK)
    .replace(EMPHASIS, (marks, _, at: number, all: string) => {
      const closed = new RegExp(`\\S[${marks[0]}]`).test(all.slice(at + marks.length));
      return closed ? marks + GAP : marks;
    });
}
