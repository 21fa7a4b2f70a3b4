import { useEffect } from 'react';
import { Alert, Flex, Link, Text } from '@backstage/ui';
import { standingOf, type Submission } from '@rigger/backstage-plugin-common';
import { Loaded } from '../parts/Loaded';
import { Panel } from '../parts/Panel';
import { StatusLabel } from '../parts/StatusLabel';
import { When } from '../parts/When';
import { useBatchHref, useRunHref } from '../routes';
import { StackPlan } from '../stack/StackPlan';
import { useStackBatch } from '../stack/useStackBatch';
import { issuedBy, requesterOf, titleOf } from '../text/names';
import { listProviders } from '../text/providers';
import { LogView } from './LogView';
import { NextSteps } from './NextSteps';
import { PlanView } from './PlanView';
import { RunActions } from './RunActions';
import { RunNotices } from './RunNotices';
import { Timeline } from './Timeline';
import { useLiveRun } from './useLiveRun';

interface RunViewProps {
  id: string;
  /** Called when the run's status changes. It must keep its identity between renders. */
  onStatus: () => void;
  onRetried: (submission: Submission) => void;
}

/** One run: its steps, its plan and its log. */
export function RunView({ id, onStatus, onRetried }: RunViewProps) {
  const { query, log } = useLiveRun(id);
  const runHref = useRunHref();
  const batchHref = useBatchHref();
  const stack = useStackBatch(query.value);
  const status = query.value?.status;
  useEffect(() => {
    if (status) onStatus();
  }, [status, onStatus]);

  return (
    <Loaded query={query}>
      {run => (
        <>
          <Panel
            title={`${run.resource_name}: ${titleOf(run)}`}
            aside={
              <div role="status" aria-label="Run status">
                <StatusLabel status={standingOf(run)} />
              </div>
            }
          >
            <Flex direction="column" gap="4">
              <Text as="p" color="secondary">
                Requested by {requesterOf(run)}
                {issuedBy(run.token_issuers)} <When time={run.created_at} />
                {run.environment && ` · environment ${run.environment}`}
                {run.pool && ` · pool ${run.pool}`}
                {run.guardrails_version && ` · guardrails ${run.guardrails_version}`} · revision{' '}
                {run.revision} · <Link href={runHref(id)}>Link to this run</Link>
                {run.batch_id && (
                  <>
                    {' · '}
                    <Link href={batchHref(run.batch_id)}>Part of a larger request</Link>
                  </>
                )}
              </Text>
              {run.providers && (
                <Text as="p" color="secondary">
                  Providers: {listProviders(run.providers).join(', ')}
                </Text>
              )}
              {!stack && <Timeline run={run} />}
              <RunNotices run={run} />
              {run.finished_at && (
                <Text as="p" color="secondary">
                  Ended <When time={run.finished_at} />.
                </Text>
              )}
              <RunActions run={run} onChange={query.reload} onRetried={onRetried} />
            </Flex>
          </Panel>
          {(run.status === 'failed' || !!run.effects?.length) && (
            <NextSteps run={run} onStarted={onRetried} />
          )}
          {stack && (
            <Panel title="Plan">
              <Loaded query={stack}>
                {batch => <StackPlan batch={batch} plan={run.plan} asks={run.asks} />}
              </Loaded>
            </Panel>
          )}
          {!stack && run.plan && (
            <Panel title="Plan">
              <PlanView plan={run.plan} asks={run.asks} />
            </Panel>
          )}
          {run.concealed ? (
            <Alert
              icon
              title="The log and some details of this run are private."
              description="Only the owner, its approvers and administrators can read them."
            />
          ) : (
            <LogView log={log} />
          )}
        </>
      )}
    </Loaded>
  );
}
