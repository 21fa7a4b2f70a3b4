import { Alert, Flex, Text } from '@backstage/ui';
import type { Batch, BatchItem, Plan } from '@rigger/backstage-plugin-common';
import { Items } from '../batch/Items';
import { Progress } from '../batch/Progress';
import { ValueList } from '../parts/ChangeList';
import { useResourceHref } from '../routes';
import { planTotals } from '../text/diff';
import { costChange, monthly } from '../text/money';
import { count } from '../text/names';
import { Graph, type GraphNode } from './Graph';

function costOf({ action, plan, unplanned }: BatchItem): string | undefined {
  if (action === 'destroy') return 'To be destroyed';
  return plan && `${unplanned ? 'Estimate: ' : ''}${monthly(plan.cost_after)}`;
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
  const resourceHref = useResourceHref();
  const items = batch.items ?? [];
  const keys = new Map(items.map(({ name, member }) => [name, member || name]));
  const keyOf = (name: string) => keys.get(name) ?? name;
  const nodes = items.map<GraphNode>(item => ({
    id: keyOf(item.name),
    after: item.after?.map(keyOf) ?? [],
    blueprint: item.blueprint,
    status: item.status,
    href: resourceHref(item.name),
    notes: [costOf(item)],
  }));
  const unplanned = items.filter(item => item.unplanned).length;
  const cost = costChange(plan ?? batch);
  return (
    <Flex direction="column" gap="3">
      {plan && (
        <Flex justify="between" style={{ flexWrap: 'wrap' }}>
          <Text weight="bold">
            {planTotals(plan, asks)}
            {unplanned > 0 && `, and ${count(unplanned, 'member')} not planned yet`}
          </Text>
          {cost && <Text weight="bold">Whole cost: {cost}</Text>}
        </Flex>
      )}
      {!!asks?.length && <Text as="p">It asks: {asks.join(' ')}</Text>}
      {plan?.warnings?.map(({ message, hint }) => (
        <Alert key={message} icon status="warning" title={message} description={hint} />
      ))}
      <Progress label="Progress" counts={batch.counts} />
      <Graph nodes={nodes} />
      <ValueList title="Inputs" values={plan?.inputs} />
      <Items batch={batch} />
    </Flex>
  );
}
