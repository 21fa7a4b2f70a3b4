import { useState } from 'react';
import { Button, Text } from '@backstage/ui';
import type { Webhook, WebhookTest } from '@rigger/backstage-plugin-common';
import { useCommand } from '../data/useCommand';
import { useQuery } from '../data/useQuery';
import { ErrorAlert } from '../parts/ErrorAlert';
import { Aside, ItemTable, Prose } from '../parts/PagedTable';
import { Panel } from '../parts/Panel';
import { When } from '../parts/When';

function Latest({ failure, failed_at, delivered_at }: Webhook) {
  const time = failure ? failed_at : delivered_at;
  if (!time) return <Prose>Nothing has been sent.</Prose>;
  return (
    <Prose>
      {failure ? <Text color="danger">Failed. {failure}</Text> : 'Delivered'}
      <Aside>
        <When time={time} />
      </Aside>
    </Prose>
  );
}

/** How each receiver of events is doing. It shows nothing if there is none. */
export function Webhooks() {
  const [tested, setTested] = useState<WebhookTest>();
  const { value } = useQuery(rigger => rigger.listWebhooks(), [], 5_000);
  const { busy, error, send } = useCommand();
  if (!value?.items.length) return null;

  function test(name: string) {
    setTested(undefined);
    return send(async rigger => setTested(await rigger.testWebhook(name)));
  }
  return (
    <Panel title="Webhooks">
      <ItemTable
        label="Webhooks"
        items={value.items}
        keyOf={({ name }) => name}
        columns={{
          Receiver: ({ name, format }) => (
            <Prose width={100}>
              {name} <Aside>{format}</Aside>
            </Prose>
          ),
          'Latest attempt': webhook => <Latest {...webhook} />,
          Backlog: ({ backlog }) => String(backlog),
          Delivered: ({ delivered }) => String(delivered),
          Dropped: ({ dropped }) => String(dropped),
          Test: ({ name }) => (
            <Button
              variant="secondary"
              aria-label={`Test ${name}`}
              isDisabled={busy}
              onPress={() => test(name)}
            >
              Test
            </Button>
          ),
        }}
      />
      <div role="status">
        {tested && (
          <Text>
            {tested.delivered
              ? `${tested.name} took the event.`
              : `${tested.name} did not take the event. ${tested.failure}`}
          </Text>
        )}
      </div>
      <ErrorAlert error={error} />
    </Panel>
  );
}
