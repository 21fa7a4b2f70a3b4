import { Alert, Flex } from '@backstage/ui';
import { makeStyles } from '@material-ui/core/styles';
import type { Finding } from '@rigger/backstage-plugin-common';

const useStyles = makeStyles({
  findings: { overflowWrap: 'anywhere' },
  others: {
    fontSize: 'var(--bui-font-size-2)',
    '& summary': { cursor: 'pointer', color: 'var(--bui-fg-secondary)' },
    '& li': { marginTop: 4 },
  },
});

function sourceOf({ scanner, rule, severity, member, address, count }: Finding): string {
  return [
    `${scanner} ${rule} (${severity})`,
    member ? ` in ${member}` : '',
    address ? ` at ${address}` : '',
    count > 1 ? `, ${count} times` : '',
  ].join('');
}

function excuseOf({ exception, standing }: Finding): string {
  if (exception)
    return `Excepted by ${exception.approver} until ${exception.until}: ${exception.reason}`;
  return standing ? 'Not from this change.' : '';
}

/** What the scanners have found. Those findings that only inform are folded away. */
export function Findings({ findings }: { findings?: Finding[] | null }) {
  const classes = useStyles();
  if (!findings?.length) return null;
  const binding = findings.filter(({ effect }) => effect !== 'inform');
  const others = findings.filter(({ effect }) => effect === 'inform');
  return (
    <Flex direction="column" gap="2" className={classes.findings}>
      {binding.map((finding, index) => (
        <Alert
          key={index}
          icon
          status={finding.effect === 'deny' ? 'danger' : 'warning'}
          title={`${finding.effect === 'deny' ? 'Denies the run' : 'Needs a review'}: ${sourceOf(finding)}`}
          description={finding.message}
        />
      ))}
      {others.length > 0 && (
        <details className={classes.others}>
          <summary>Findings that only inform ({others.length})</summary>
          <ul aria-label="Findings that only inform">
            {others.map((finding, index) => (
              <li key={index}>
                <strong>{sourceOf(finding)}:</strong> {finding.message} <em>{excuseOf(finding)}</em>
              </li>
            ))}
          </ul>
        </details>
      )}
    </Flex>
  );
}
