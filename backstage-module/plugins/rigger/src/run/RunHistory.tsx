import { Link } from 'react-router-dom';
import { Flex, Text } from '@backstage/ui';
import { makeStyles } from '@material-ui/core/styles';
import { standingOf, type Run } from '@rigger/backstage-plugin-common';
import { Aside } from '../parts/PagedTable';
import { StatusLabel } from '../parts/StatusLabel';
import { requesterOf, titleOf } from '../text/names';
import { verdict } from '../text/runs';
import { duration, exactTime } from '../text/time';

const useStyles = makeStyles({
  list: { listStyle: 'none', margin: 0, padding: 0 },
  head: { flexWrap: 'wrap', rowGap: '0 !important', overflowWrap: 'anywhere' },
  run: {
    display: 'block',
    padding: '8px 10px',
    marginBottom: 2,
    borderRadius: 'var(--bui-radius-2)',
    textDecoration: 'none',
    '&:hover, &[aria-current=true]': { background: 'var(--bui-bg-neutral-2)' },
    '&[aria-current=true]': { boxShadow: 'inset 3px 0 var(--bui-accent-bg)' },
    '&:focus-visible': { outline: '2px solid var(--bui-ring)', outlineOffset: -2 },
  },
});

interface RunHistoryProps {
  runs: Run[];
  selected?: string;
  hrefOf: (id: string) => string;
}

function momentsOf({ created_at, approval, finished_at }: Run): string[] {
  const moments = [
    ['Requested', created_at],
    [approval && verdict(approval), approval?.decided_at],
    ['Ended', finished_at],
  ];
  return moments.flatMap(([what, time]) => (time ? `${what} ${exactTime(time)}` : []));
}

/** Who asked for what, when, and how it went. */
export function RunHistory({ runs, selected, hrefOf }: RunHistoryProps) {
  const classes = useStyles();
  return (
    <ul className={classes.list}>
      {runs.map(run => (
        <li key={run.id}>
          <Link to={hrefOf(run.id)} className={classes.run} aria-current={run.id === selected}>
            <Flex justify="between" align="center" className={classes.head}>
              <Text weight="bold">{titleOf(run)}</Text>
              <StatusLabel status={standingOf(run)} />
            </Flex>
            <Text as="div" variant="body-small" color="secondary" truncate>
              {requesterOf(run)}
              {run.started_at &&
                run.finished_at &&
                ` · ${duration(Date.parse(run.finished_at) - Date.parse(run.started_at))}`}
            </Text>
            {run.stranded && <Aside>No worker can take it</Aside>}
            {momentsOf(run).map(moment => (
              <Aside key={moment}>{moment}</Aside>
            ))}
          </Link>
        </li>
      ))}
    </ul>
  );
}
