import { Alert, Flex, Text } from '@backstage/ui';
import type { Batch, BatchItem, Plan } from '@rigger/backstage-plugin-common';
import { Items } from '../batch/Items';
import { Progress } from '../batch/Progress';
import { ValueList } from '../parts/ChangeList';
import { useRunHref } from '../routes';
import { Findings } from '../run/Findings';
import { countsOf, isEstimated, itemStanding } from '../text/batches';
import { planTotals } from '../text/diff';
import { chargesOf, costChange, priceOf } from '../text/money';
import { count } from '../text/names';
import { Graph, type GraphNode } from './Graph';

/** The code of a warning that a member has no plan yet, which its own entry says at more length. */
const PLANNED_LATER = 'planned_later';

function isGone({ action, status }: BatchItem): boolean {
  return action === 'destroy' && status === 'succeeded';
}

function noteOn(item: BatchItem, whole?: Plan): string | undefined {
  if (item.action === 'destroy') return isGone(item) ? undefined : 'To be destroyed';
  return item.plan && priceOf(item.plan.cost_after, chargesOf(item.member ?? '', whole?.charges));
}

interface StackPlanProps {
  /** The one that the stack's run leads. */
  batch: Batch;
  /** The run's own, which merges those of the members. */
  plan?: Plan;
  asks?: string[] | null;
}

/** A stack's run: one total and one cost, the graph of its members, and then the plan of each. */
export function StackPlan({ batch, plan, asks }: StackPlanProps) {
  const runHref = useRunHref();
  const items = batch.items ?? [];
  const keys = new Map(items.map(({ name, member }) => [name, member || name]));
  const keyOf = (name: string) => keys.get(name) ?? name;
  const logHref = (runId?: string) => runId && runHref(runId);
  const nodes = items.map<GraphNode>(item => ({
    id: keyOf(item.name),
    after: item.after?.map(keyOf) ?? [],
    blueprint: item.blueprint,
    status: isGone(item) ? 'destroyed' : itemStanding(item),
    href: logHref(item.run_id || item.plan_run_id),
    notes: [noteOn(item, plan)],
  }));
  const unplanned = items.filter(item => item.unplanned);
  const later = unplanned.some(isEstimated) ? 'not planned yet' : 'planned later';
  const warnings = plan?.warnings?.filter(({ code }) => code !== PLANNED_LATER);
  const cost = costChange(plan ?? batch);
  return (
    <Flex direction="column" gap="3">
      {plan && (
        <Flex justify="between" style={{ flexWrap: 'wrap' }}>
          <Text weight="bold">
            {planTotals(plan, asks)}
            {unplanned.length > 0 && `, and ${count(unplanned.length, 'member')} ${later}`}
          </Text>
          {cost && <Text weight="bold">Whole cost: {cost}</Text>}
        </Flex>
      )}
      {!!asks?.length && <Text as="p">It asks: {asks.join(' ')}</Text>}
      {warnings?.map(({ message, hint }) => (
        <Alert key={message} icon status="warning" title={message} description={hint} />
      ))}
      <Findings findings={plan?.findings} />
      <Progress label="Progress" counts={countsOf(items)} />
      <Graph nodes={nodes} />
      <ValueList title="Inputs" values={plan?.inputs} />
      <Items batch={batch} />
    </Flex>
  );
}
