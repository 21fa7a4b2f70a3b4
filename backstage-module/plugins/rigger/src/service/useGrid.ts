import { makeStyles } from '@material-ui/core/styles';
import { NARROW } from '../parts/narrow';

/** The look of a small table that is not paged. */
export const useGrid = makeStyles({
  scroller: { overflowX: 'auto' },
  table: {
    width: '100%',
    borderCollapse: 'collapse',
    fontSize: 'var(--bui-font-size-3)',
    '& th, & td': {
      padding: '8px 16px 8px 0',
      textAlign: 'left',
      verticalAlign: 'top',
      overflowWrap: 'anywhere',
      borderBottom: '1px solid var(--bui-border-2)',
    },
    '& th[scope=row]': {
      overflowWrap: 'break-word',
      fontWeight: 'normal',
      color: 'var(--bui-fg-secondary)',
    },
    // Each row becomes a block, in which a cell moves to the next line before it would break a word.
    [NARROW]: {
      '&, & thead, & tbody': { display: 'block' },
      '& tr': {
        display: 'flex',
        flexWrap: 'wrap',
        justifyContent: 'space-between',
        gap: '2px 16px',
        padding: '8px 0',
        borderBottom: '1px solid var(--bui-border-2)',
      },
      '& th, & td': { padding: '0 !important', border: 'none', minWidth: 0 },
      // Where columns are compared, a row's heading stands above its cells, which stay in line.
      '& th[scope=row]': { flexBasis: '100%' },
      '& th[scope=row] ~ td, & th[scope=col]': { flex: '1 1 0' },
      '& thead td:empty': { display: 'none' },
    },
  },
});
