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

/** The members that a stack's run works on, with one cost and one total for them all. */
export function StackSummary({ batch, plan, asks }: { batch: Batch; plan?: Plan; asks?: string[] | null }) {
  const resourceHref = useResourceHref();
  const items = batch.items ?? [];
  const keys = new Map(items.map(({ name, member }) => [name, member || name]));
  const keyOf = (name: string) => keys.get(name) ?? name;
  const nodes = items.map<GraphNode>(item => ({
    id: keyOf(item.name),
    after: item.after?.map(keyOf) ?? [],
    blueprint: item.blueprint,
    status: item.status,
    href: item.resource_id && resourceHref(item.resource_id),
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
      <Progress label="Progress" counts={batch.counts ?? {}} />
      <Graph nodes={nodes} />
      <ValueList title="Inputs" values={plan?.inputs} />
    </Flex>
  );
}

/** A stack's run as a whole, and then the plan of each member. */
export function StackPlan(props: Parameters<typeof StackSummary>[0]) {
  return (
    <Flex direction="column" gap="4">
      <StackSummary {...props} />
      <Items batch={props.batch} />
    </Flex>
  );
}
