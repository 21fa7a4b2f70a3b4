import { Text } from '@backstage/ui';
import { makeStyles } from '@material-ui/core/styles';
import type { OwnerSummary } from '@rigger/backstage-plugin-common';
import { NARROW } from '../parts/narrow';
import { Panel } from '../parts/Panel';
import { dollars } from '../text/money';
import { count, shortRef } from '../text/names';
import { costBars, total } from './costBars';

const useStyles = makeStyles({
  chart: {
    width: '100%',
    borderCollapse: 'collapse',
    fontSize: 'var(--bui-font-size-3)',
    '& th, & td': { padding: '4px 16px 4px 0', whiteSpace: 'nowrap' },
    '& th': { textAlign: 'left', fontWeight: 'normal' },
  },
  owner: { width: 'max-content', maxWidth: 240, whiteSpace: 'normal', overflowWrap: 'anywhere' },
  track: { width: '100%' },
  bar: { height: 16, borderRadius: 3, background: 'var(--bui-accent-bg)' },
  amount: { textAlign: 'right', fontWeight: 600, fontVariantNumeric: 'tabular-nums' },
  note: { color: 'var(--bui-fg-secondary)' },
  asked: { [NARROW]: { whiteSpace: 'normal' } },
});

function amountOf({ monthly_usd, unpriced }: OwnerSummary): string {
  return unpriced && !monthly_usd ? 'unknown' : dollars(monthly_usd);
}

function askedOf({ asked_usd }: OwnerSummary): string | undefined {
  return asked_usd ? `${dollars(asked_usd)} more asked for` : undefined;
}

function tallyOf({ resources, unpriced }: OwnerSummary): string {
  return count(resources, 'resource') + (unpriced ? `, ${unpriced} without a price` : '');
}

/** What exists, by team. The bars are drawn in a table, which a screen reader can read. */
export function CostChart({ summaries }: { summaries: OwnerSummary[] }) {
  const classes = useStyles();
  const bars = costBars(summaries, 8);
  const longest = Math.max(...bars.map(bar => bar.monthly_usd)) || 1;
  const all = total('all', summaries);
  return (
    <Panel
      title="Monthly cost by team"
      aside={
        <Text color="secondary">
          <Text weight="bold">{amountOf(all)}</Text> for {tallyOf(all)}
          {askedOf(all) && `; ${askedOf(all)}`}
        </Text>
      }
    >
      <table className={classes.chart}>
        <tbody>
          {bars.map(bar => (
            <tr key={bar.owner}>
              <th scope="row">
                <div className={classes.owner}>{shortRef(bar.owner)}</div>
              </th>
              <td aria-hidden className={classes.track}>
                <div
                  className={classes.bar}
                  style={{ width: `${(100 * bar.monthly_usd) / longest}%` }}
                />
              </td>
              <td className={classes.amount}>{amountOf(bar)}</td>
              <td className={classes.note}>
                {tallyOf(bar)}
                <div className={classes.asked}>{askedOf(bar)}</div>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </Panel>
  );
}
