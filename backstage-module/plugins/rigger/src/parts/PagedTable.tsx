import type { ReactNode } from 'react';
import { Cell, Column, Row, TableBody, TableHeader, TableRoot, Text } from '@backstage/ui';
import type { Pages } from '../data/usePages';
import { Loaded } from './Loaded';
import { Pager } from './Pager';

interface PagedTableProps<T> {
  label: string;
  pages: Pages<T>;
  /** Each column's heading and content. The first names the row. */
  columns: Record<string, (item: T) => ReactNode>;
  keyOf: (item: T) => string;
  empty: ReactNode;
}

/** Wraps within a cell, down to a width. Anything else stays on one line, so that no id is split. */
export function Prose({ width = 140, children }: { width?: number; children: ReactNode }) {
  const style = { whiteSpace: 'normal', overflowWrap: 'anywhere', minWidth: width } as const;
  return <div style={style}>{children}</div>;
}

/** A lesser fact, under a cell's main one. */
export function Aside({ children }: { children: ReactNode }) {
  return (
    <Text as="div" variant="body-small" color="secondary">
      {children}
    </Text>
  );
}

/** A table over a list that Rigger pages. */
export function PagedTable<T>({ label, pages, columns, keyOf, empty }: PagedTableProps<T>) {
  const table = (items: T[]) => (
    <TableRoot aria-label={label} style={{ tableLayout: 'auto' }}>
      <TableHeader>
        {Object.keys(columns).map((heading, index) => (
          <Column key={heading} isRowHeader={index === 0}>
            {heading}
          </Column>
        ))}
      </TableHeader>
      <TableBody>
        {items.map(item => (
          <Row key={keyOf(item)} id={keyOf(item)}>
            {Object.entries(columns).map(([heading, content]) => (
              <Cell key={heading} style={{ whiteSpace: 'nowrap' }}>
                {content(item)}
              </Cell>
            ))}
          </Row>
        ))}
      </TableBody>
    </TableRoot>
  );
  return (
    <div style={{ overflowX: 'auto' }}>
      <Loaded query={pages}>{({ items }) => (items.length ? table(items) : empty)}</Loaded>
      <Pager pages={pages} />
    </div>
  );
}
