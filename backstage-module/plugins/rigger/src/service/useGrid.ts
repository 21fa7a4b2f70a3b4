import { makeStyles } from '@material-ui/core/styles';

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
    '& th[scope=row]': { fontWeight: 'normal', color: 'var(--bui-fg-secondary)' },
  },
});
