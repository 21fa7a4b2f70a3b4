import { useState } from 'react';
import { Flex, Text } from '@backstage/ui';
import {
  riggerAdministerPermission,
  type IssuedPoolToken,
  type Pool,
} from '@rigger/backstage-plugin-common';
import { ActionButton, ButtonRow } from '../parts/ButtonRow';
import { Panel } from '../parts/Panel';
import { When } from '../parts/When';
import { listed } from '../text/names';
import { RevokeDialog, RotateDialog } from './dialogs';
import { QueueLine, WorkerTable } from './WorkerTable';

interface PoolPanelProps {
  pool: Pool;
  onIssued: (token: IssuedPoolToken) => void;
  onChange: () => void;
}

/** One pool: its accounts, its queue, its workers and its tokens. */
export function PoolPanel({ pool, onIssued, onChange }: PoolPanelProps) {
  const [dialog, setDialog] = useState<'rotate' | 'revoke'>();
  const close = () => {
    setDialog(undefined);
    onChange();
  };
  const tokenless = pool.tokens.length === 0 ? 'It has no token. Rotate to get one.' : undefined;
  return (
    <Panel title={`Pool ${pool.name}`} aside={<QueueLine queue={pool.queue} />}>
      <Flex direction="column" gap="3">
        <Text as="p" color="secondary">
          Does the work of {listed(pool.accounts)}.
        </Text>
        <WorkerTable
          label={`Workers of ${pool.name}`}
          workers={pool.workers}
          none="Start one with this pool’s token."
        />
        {pool.tokens.map(
          ({ id, expires_at }) =>
            expires_at && (
              <Text key={id} as="p" color="secondary">
                An old token ends <When time={expires_at} />.
              </Text>
            ),
        )}
        <ButtonRow reasons={[tokenless]}>
          <ActionButton permission={riggerAdministerPermission} onPress={() => setDialog('rotate')}>
            Rotate token
          </ActionButton>
          <ActionButton
            permission={riggerAdministerPermission}
            denied={tokenless}
            onPress={() => setDialog('revoke')}
          >
            Revoke tokens
          </ActionButton>
        </ButtonRow>
      </Flex>
      {dialog === 'rotate' && <RotateDialog pool={pool} onIssued={onIssued} onClose={close} />}
      {dialog === 'revoke' && <RevokeDialog pool={pool} onClose={close} />}
    </Panel>
  );
}
