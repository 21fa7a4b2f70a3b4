import { makeStyles } from '@material-ui/core/styles';
import type { Charge } from '@rigger/backstage-plugin-common';
import { chargeAmount } from '../text/money';

const useStyles = makeStyles({
  charges: {
    fontSize: 'var(--bui-font-size-2)',
    '& summary': { cursor: 'pointer', color: 'var(--bui-fg-secondary)' },
    '& table': { width: '100%', borderCollapse: 'collapse', marginTop: 8 },
    '& tr': { borderTop: '1px solid var(--bui-border-1)' },
    '& th, & td': { padding: '5px 12px 5px 0', textAlign: 'left', fontWeight: 'normal' },
    '& th': { fontFamily: 'var(--bui-font-monospace)', overflowWrap: 'anywhere' },
    '& td:last-child': { textAlign: 'right', whiteSpace: 'nowrap' },
  },
});

/** What a cost is made of and what it leaves out, folded away. Free objects are not listed. */
export function Charges({ charges }: { charges?: Charge[] | null }) {
  const classes = useStyles();
  const billed = (charges ?? []).filter(({ basis }) => basis !== 'free');
  if (billed.length === 0) return null;
  return (
    <details className={classes.charges}>
      <summary>What is billed</summary>
      <table aria-label="What is billed">
        <tbody>
          {billed.map((charge, index) => (
            <tr key={index}>
              <th scope="row">{charge.address}</th>
              <td>
                {charge.what}
                {charge.while_running && ', while it runs'}
              </td>
              <td>{chargeAmount(charge)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </details>
  );
}
