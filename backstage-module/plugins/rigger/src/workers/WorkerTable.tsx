import { Text } from '@backstage/ui';
import type { Queue, Worker } from '@rigger/backstage-plugin-common';
import { Empty } from '../parts/Empty';
import { Aside, ItemTable, Prose } from '../parts/PagedTable';
import { When } from '../parts/When';
import { count } from '../text/names';
import { duration } from '../text/time';

/** How many runs wait for some workers, and for how long. */
export function QueueLine({ queue: { waiting, since } }: { queue: Queue }) {
  if (!since) return <Text color="secondary">No run waits</Text>;
  const longest = duration(Date.now() - Date.parse(since));
  return (
    <Text weight="bold">
      {count(waiting, 'run')} waiting, the oldest for {longest}
    </Text>
  );
}

function Caution({ children }: { children: string }) {
  return (
    <Text as="div" variant="body-small" color="danger" weight="bold">
      {children}
    </Text>
  );
}

/** The workers of one group. `none` says how to get the first. */
export function WorkerTable(props: { label: string; workers: Worker[]; none: string }) {
  if (props.workers.length === 0) return <Empty title="No workers">{props.none}</Empty>;
  return (
    <ItemTable
      label={props.label}
      items={props.workers}
      keyOf={({ id }) => id}
      columns={{
        Host: ({ host, present, old_token }) => (
          <Prose>
            <Text weight="bold">{host}</Text>
            {!present && <Caution>Absent</Caution>}
            {old_token && <Caution>Still on an old token</Caution>}
          </Prose>
        ),
        Version: ({ version }) => <Prose width={80}>{version}</Prose>,
        Accounts: ({ accounts }) => (
          <Prose width={100}>
            {accounts.join(', ') || 'None'}
            {accounts.length === 0 && <Aside>It is shutting down, or lacks a role.</Aside>}
          </Prose>
        ),
        Busy: ({ busy, slots }) => `${busy} of ${slots}`,
        'Last seen': ({ seen_at }) => <When stacked time={seen_at} />,
        Confined: ({ unconfined }) =>
          unconfined ? (
            <Prose width={180}>
              <Caution>Not fully</Caution>
              <Aside>{unconfined}</Aside>
            </Prose>
          ) : (
            'Yes'
          ),
      }}
    />
  );
}
