import { isRecord, ownValue, readAny, type Draft } from '@rigger/backstage-plugin-common';

/**
 * A form's drafts by the id of the resource that each edits, and under `''` what was entered while
 * none was loaded. So the edits of one resource never reach another.
 */
type Drafts = Record<string, Draft>;

function draftsIn(stored: unknown): Drafts {
  const { value } = readAny(typeof stored === 'string' ? stored : '');
  return isRecord(value) ? (value as Drafts) : {};
}

/** The draft for a resource. It begins with what was entered before its name was typed. */
export function draftFor(stored: unknown, id = ''): Draft {
  const drafts = draftsIn(stored);
  // A field that was filled in and emptied again asks for nothing.
  const entered = Object.entries(drafts[''] ?? {}).filter(
    ([, { entry, reference, lost }]) => entry.is !== 'unset' || reference || lost,
  );
  return ownValue(drafts, id) ?? Object.fromEntries(entered);
}

/** The text to store after an edit. */
export function withDraft(stored: unknown, id: string | undefined, draft: Draft): string {
  return JSON.stringify({ '': draftsIn(stored)[''], [id ?? '']: draft });
}
