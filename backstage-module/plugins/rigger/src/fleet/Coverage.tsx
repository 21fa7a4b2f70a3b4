import { Flex, Text } from '@backstage/ui';
import type { Coverage as Counts } from '@rigger/backstage-plugin-common';
import { Panel } from '../parts/Panel';
import { When } from '../parts/When';
import { count } from '../text/names';

const BAR = { height: 8, borderRadius: 4 };

function Account({ account_id, managed, unmanaged, left_out, seen_at }: Counts) {
  const total = managed + unmanaged;
  // Rounding down keeps 100% for when nothing is left.
  const percent = total ? Math.floor((100 * managed) / total) : 100;
  return (
    <Flex direction="column" gap="1">
      <Text weight="bold">
        {account_id}: {percent}% managed
      </Text>
      <div aria-hidden style={{ ...BAR, background: 'var(--bui-border-2)' }}>
        <div style={{ ...BAR, width: `${percent}%`, background: 'var(--bui-accent-bg)' }} />
      </div>
      <Text variant="body-small" color="secondary">
        {managed} of {count(total, 'object')}, without the {left_out} that cannot be adopted.
        Scanned <When time={seen_at} />.
      </Text>
    </Flex>
  );
}

/** How much of each account Rigger manages. */
export function Coverage({ accounts }: { accounts?: Counts[] }) {
  if (!accounts?.length) return null;
  return (
    <Panel title="Coverage">
      <Flex direction="column" gap="4">
        {accounts.map(account => (
          <Account key={account.account_id} {...account} />
        ))}
      </Flex>
    </Panel>
  );
}
