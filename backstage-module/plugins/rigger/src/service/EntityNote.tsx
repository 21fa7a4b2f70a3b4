import useAsync from 'react-use/esm/useAsync';
import { parseEntityRef, stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import { useApi } from '@backstage/core-plugin-api';
import { catalogApiRef } from '@backstage/plugin-catalog-react';
import { useDebounced } from '../data/useDebounced';
import { shortRef, words } from '../text/names';

/** A reference in full, or nothing while what is typed is none. */
function fullRef(typed: string, defaultKind: string): string | undefined {
  try {
    return stringifyEntityRef(parseEntityRef(typed.trim().toLowerCase(), { defaultKind }));
  } catch {
    return undefined;
  }
}

export function isOwnedBy({ relations = [] }: Entity, owner: string): boolean {
  const ref = fullRef(owner, 'group');
  return relations.some(({ type, targetRef }) => type === 'ownedBy' && targetRef === ref);
}

interface EntityNoteProps {
  kind: 'component' | 'system';
  typed: string;
  /** That of the resource, once it is known. */
  owner?: string;
}

/** Warns of a Component or a System that the catalog lacks, or that is another owner's. */
export function EntityNote({ kind, typed, owner }: EntityNoteProps) {
  const catalog = useApi(catalogApiRef);
  const ref = fullRef(typed, kind);
  const asked = useDebounced(ref ?? '');
  const { value: found } = useAsync(
    async () => asked && { asked, entity: await catalog.getEntityByRef(asked) },
    [catalog, asked],
  );
  if (!found || found.asked !== ref) return null;

  const name = shortRef(ref);
  let warning = `The catalog has no ${words(kind)} ${name}, so no page will list this resource. Check the spelling.`;
  if (found.entity) {
    if (!owner || isOwnedBy(found.entity, owner)) return null;
    warning = `${name} is not ${shortRef(owner)}'s, so its page will list this resource apart from its own.`;
  }
  return (
    <span style={{ display: 'block', color: 'var(--bui-warning-fg-subdued)' }}>{warning}</span>
  );
}
