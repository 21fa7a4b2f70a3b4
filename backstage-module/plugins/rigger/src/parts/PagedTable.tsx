import type { ReactNode } from 'react';
import { Cell, Column, Row, TableBody, TableHeader, TableRoot, Text } from '@backstage/ui';
import { makeStyles } from '@material-ui/core/styles';
import type { Pages } from '../data/usePages';
import { Loaded } from './Loaded';
import { NARROW } from './narrow';
import { Pager } from './Pager';

const useStyles = makeStyles({
  table: {
    overflowX: 'auto',
    '& td': { whiteSpace: 'nowrap' },
    // Each row becomes a block, with a line for each cell under the first.
    [NARROW]: {
      '& thead': {
        position: 'absolute',
        clipPath: 'inset(50%)',
        width: 1,
        overflow: 'hidden',
        display: 'block',
      },
      '& table, & tbody, & tbody tr': { display: 'block' },
      '& tbody tr': { padding: '8px 0' },
      '& td': {
        display: 'block',
        padding: '3px 0',
        whiteSpace: 'normal',
        overflowWrap: 'anywhere',
      },
      '& td + td': { display: 'grid', gridTemplateColumns: '76px minmax(0, 1fr)', columnGap: 8 },
      '& td + td::before': { content: 'attr(data-heading)', color: 'var(--bui-fg-secondary)' },
      // JSS splits a selector at every comma, even one within :has().
      '& td:has(> div:empty), & td:has(> div > div:only-child:empty)': { display: 'none' },
    },
  },
  prose: {
    whiteSpace: 'normal',
    overflowWrap: 'anywhere',
    [NARROW]: { minWidth: '0 !important' },
  },
});

interface TableProps<T> {
  label: string;
  /** Each column's heading and content. The first names the row. */
  columns: Record<string, (item: T) => ReactNode>;
  keyOf: (item: T) => string;
}

interface PagedTableProps<T> extends TableProps<T> {
  pages: Pages<T>;
  empty: ReactNode;
}

/** Wraps within a cell, down to a width. Anything else stays on one line, so that no id is split. */
export function Prose({ width = 140, children }: { width?: number; children: ReactNode }) {
  return (
    <div className={useStyles().prose} style={{ minWidth: width }}>
      {children}
    </div>
  );
}

/** A lesser fact, under a cell's main one. */
export function Aside({ children }: { children: ReactNode }) {
  return (
    <Text as="div" variant="body-small" color="secondary">
      {children}
    </Text>
  );
}

/** A table that becomes a list of blocks on a phone. */
export function ItemTable<T>({ label, items, columns, keyOf }: TableProps<T> & { items: T[] }) {
  return (
    <div className={useStyles().table}>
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
                <Cell key={heading} data-heading={heading}>
                  <div>{content(item)}</div>
                </Cell>
              ))}
            </Row>
          ))}
        </TableBody>
      </TableRoot>
    </div>
  );
}

/** A table over a list that Rigger pages. */
export function PagedTable<T>({ pages, empty, ...table }: PagedTableProps<T>) {
  return (
    <div>
      <Loaded query={pages}>
        {({ items }) => (items.length ? <ItemTable {...table} items={items} /> : empty)}
      </Loaded>
      <Pager pages={pages} />
    </div>
  );
}
