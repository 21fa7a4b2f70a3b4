import { Alert, Text } from '@backstage/ui';
import { isFinished, type Approval, type Run } from '@rigger/backstage-plugin-common';
import { Advice } from '../parts/Advice';
import { Stranded } from '../parts/Stranded';
import { When } from '../parts/When';
import { awaited, cancelWords, decisionWords, partsGiven } from '../text/runs';

function Waiting({ run, approval }: { run: Run; approval: Approval }) {
  const description = (
    <>
      {[...new Set(approval.reasons)].map(line => (
        <div key={line}>{line}</div>
      ))}
      The {run.plan ? 'plan' : 'request'} expires <When time={approval.expires_at} />.
    </>
  );
  return (
    <Alert icon status="warning" title={`Waiting for ${awaited(run)}`} description={description} />
  );
}

/** What a run that ended early has left. */
function Effects({ run: { effects, applied_at, concealed } }: { run: Run }) {
  if (!effects?.length) {
    return applied_at || concealed ? null : <Text as="p">It changed nothing.</Text>;
  }
  return (
    <Alert
      icon
      status="warning"
      title="It had begun to apply"
      description={effects.map(effect => (
        <div key={effect}>{effect}</div>
      ))}
    />
  );
}

/** Why a run waits or failed, and who decided what about it. */
export function RunNotices({ run }: { run: Run }) {
  const { status, approval, error } = run;
  const cancel = cancelWords(run);
  const history = [
    ...(approval ? partsGiven(approval) : []),
    decisionWords(run),
    status === 'cancelled' && cancel,
  ];
  return (
    <>
      {status === 'awaiting_approval' && approval && <Waiting run={run} approval={approval} />}
      <Stranded cause={run.stranded} />
      {history.map(
        line =>
          line && (
            <Text key={line} as="p" color="secondary">
              {line}
            </Text>
          ),
      )}
      {cancel && status !== 'cancelled' && <Alert icon status="warning" title={cancel} />}
      {error && error.code !== 'rejected' && (
        <Alert
          icon
          status={status === 'failed' ? 'danger' : 'info'}
          title={
            run.concealed ? (
              `It ended with the error ${error.code}.`
            ) : (
              <Advice text={error.message} />
            )
          }
          description={run.concealed ? error.message : error.hint && <Advice text={error.hint} />}
        />
      )}
      {isFinished(run) && status !== 'succeeded' && !run.background && <Effects run={run} />}
    </>
  );
}
