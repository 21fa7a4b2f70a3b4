import { Alert, Text } from '@backstage/ui';
import { isFinished, type Batch } from '@rigger/backstage-plugin-common';
import { Advice } from '../parts/Advice';
import { Stranded } from '../parts/Stranded';
import { When } from '../parts/When';
import { awaitedBy, batchStanding, brokenIn } from '../text/batches';
import { count, listed, shortRef } from '../text/names';
import { decisionWords, partsGiven } from '../text/runs';

/** The items say the rest. */
const MOST_NAMED = 5;

/** The first few of some lines, and how many more there are. */
function firstOf(lines: string[], noun: string): string[] {
  const more = lines.length - MOST_NAMED;
  return more > 0 ? [...lines.slice(0, MOST_NAMED), count(more, `more ${noun}`)] : lines;
}

function Failures({ batch }: { batch: Batch }) {
  const failed = brokenIn(batch);
  if (failed.length === 0) return null;
  const names = failed.map(({ name }) => name);
  return (
    <Alert
      icon
      status="danger"
      title={`${listed(firstOf(names, 'resource'))} did not succeed.`}
      description={
        <>
          {failed.slice(0, MOST_NAMED).map(({ name, error }) => (
            <div key={name}>
              {name}: <Advice text={error?.message} />
            </div>
          ))}
          {batch.status === 'stopped' && 'Nothing more starts until someone resumes it.'}
        </>
      }
    />
  );
}

/** Who has cancelled a batch, and what came of that. A rejection speaks for itself. */
function cancelWords(batch: Batch): string | undefined {
  if (!batch.cancelled_by || batchStanding(batch) === 'rejected') return undefined;
  const by = shortRef(batch.cancelled_by);
  if (!isFinished(batch)) return `Cancelled by ${by}. It ends as soon as its runs have stopped.`;
  if (batch.status === 'succeeded') return `The cancel by ${by} came too late to stop anything.`;
  return `Cancelled by ${by}. What was done stays done.`;
}

/** Why a batch waits or has stopped, and who decided what about it. */
export function BatchNotices({ batch }: { batch: Batch }) {
  const { approval, error, status } = batch;
  const awaited = awaitedBy(batch);
  const history = [
    ...(approval ? partsGiven(approval) : []),
    decisionWords(batch),
    cancelWords(batch),
  ];
  const deleting = (batch.items ?? []).filter(item => item.plan?.destroy).map(item => item.name);
  return (
    <>
      {awaited && approval && (
        <Alert
          icon
          status="warning"
          title={`Waiting for ${awaited}`}
          description={
            <>
              {firstOf([...new Set(approval.reasons)], 'reason').map(line => (
                <div key={line}>{line}</div>
              ))}
              The plans expire <When time={approval.expires_at} />.
            </>
          }
        />
      )}
      {awaited && deleting.length > 0 && (
        <Alert
          icon
          status="danger"
          title={`It deletes or replaces objects of ${listed(firstOf(deleting, 'resource'))}.`}
        />
      )}
      {history.filter(Boolean).map(line => (
        <Text key={line} as="p" color="secondary">
          {line}
        </Text>
      ))}
      {status === 'paused' && (
        <Alert
          icon
          status="warning"
          title={`Paused by ${shortRef(batch.paused_by ?? '')}.`}
          description="Nothing new starts. Runs that had begun go on."
        />
      )}
      <Stranded cause={batch.stranded} />
      <Failures batch={batch} />
      {isFinished(batch) && error && error.code !== 'rejected' && brokenIn(batch).length === 0 && (
        <Alert
          icon
          status={status === 'failed' ? 'danger' : 'info'}
          title={<Advice text={error.message} />}
          description={error.hint && <Advice text={error.hint} />}
        />
      )}
    </>
  );
}
