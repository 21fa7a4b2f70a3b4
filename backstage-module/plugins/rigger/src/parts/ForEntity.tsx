import { Fragment, type ReactNode } from 'react';
import { MissingAnnotationEmptyState, useEntity } from '@backstage/plugin-catalog-react';
import { RIGGER_ID_ANNOTATION } from '@rigger/backstage-plugin-common';
import { resourceIdOf } from '../entity';

/** Hands its child the id of the resource behind the current entity. */
export function ForEntity({ children }: { children: (resourceId: string) => ReactNode }) {
  const id = resourceIdOf(useEntity().entity);
  if (!id) return <MissingAnnotationEmptyState annotation={RIGGER_ID_ANNOTATION} />;
  return <Fragment key={id}>{children(id)}</Fragment>;
}
