import { Alert, Flex, Text } from '@backstage/ui';
import type { Change, Plan } from '@rigger/backstage-plugin-common';
import { ActionList, ChangeList, ValueList } from '../parts/ChangeList';
import { Charges } from '../parts/Charges';
import { planTotals } from '../text/diff';
import { costChange } from '../text/money';
import { plannedMoves } from '../text/providers';
import { Findings } from './Findings';

/** The types of object that are only a value which Terraform made up, such as a password. */
const GENERATED = /^(random|null|time|terraform)_/;

function Replaced({ changes }: { changes: Change[] }) {
  const replaced = changes.filter(({ action }) => action === 'replace');
  if (replaced.length === 0) return null;
  const onlyValues = replaced.every(({ type }) => GENERATED.test(type));
  return (
    <Alert
      icon
      status={onlyValues ? 'warning' : 'danger'}
      title={`This plan replaces ${replaced.map(({ address }) => address).join(', ')}.`}
      description={
        onlyValues
          ? 'A new value takes the place of the old one, which cannot be brought back.'
          : 'A replaced object is deleted and made anew. Its data is lost.'
      }
    />
  );
}

/** What a run changes, and what that does to the cost. */
export function PlanView({ plan, asks }: { plan: Plan; asks?: string[] | null }) {
  const changes = plan.changes ?? [];
  return (
    <Flex direction="column" gap="3">
      <Flex justify="between" style={{ flexWrap: 'wrap' }}>
        <Text weight="bold">{planTotals(plan, asks)}</Text>
        <Text>{costChange(plan)}</Text>
      </Flex>
      {!!asks?.length && (
        <Text as="p">
          It {changes.length > 0 ? 'also asks' : 'asks'}: {asks.join(' ')}
        </Text>
      )}
      {plan.warnings?.map(({ message, hint }) => (
        <Alert key={message} icon status="warning" title={message} description={hint} />
      ))}
      <Findings findings={plan.findings} />
      <Replaced changes={changes} />
      <ValueList title="Providers" values={plannedMoves(plan)} />
      <ValueList title="Inputs" values={plan.inputs} />
      {changes.length > 0 && <ChangeList changes={changes} />}
      {!!plan.actions?.length && <ActionList actions={plan.actions} />}
      <ValueList title="Outputs" values={plan.outputs} />
      <Charges charges={plan.charges} />
    </Flex>
  );
}
