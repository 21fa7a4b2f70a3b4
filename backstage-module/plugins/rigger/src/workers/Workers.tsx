import { useState } from 'react';
import { Alert, Flex, Text } from '@backstage/ui';
import {
  riggerAdministerPermission,
  type IssuedPoolToken,
  type Workforce,
} from '@rigger/backstage-plugin-common';
import { useQuery } from '../data/useQuery';
import { ActionButton } from '../parts/ButtonRow';
import { Loaded } from '../parts/Loaded';
import { Panel } from '../parts/Panel';
import { count, listed } from '../text/names';
import { CreateDialog, SecretDialog } from './dialogs';
import { PoolPanel } from './PoolPanel';
import { QueueLine, WorkerTable } from './WorkerTable';

function Gaps({ force: { stranded, cause, unserved } }: { force: Workforce }) {
  return (
    <>
      {cause && (
        <Alert
          icon
          status="danger"
          title={`No worker can take ${count(stranded.waiting, 'run')}.`}
          description={`${cause.message} ${cause.hint}`}
        />
      )}
      {unserved.length > 0 && (
        <Alert icon status="warning" title={`No worker is present for ${listed(unserved)}.`} />
      )}
    </>
  );
}

/** The pools, their workers and their queues, and then the workers that are in no pool. */
export function Workers() {
  const query = useQuery(rigger => rigger.getWorkforce(), [], 5_000);
  const [creating, setCreating] = useState(false);
  const [issued, setIssued] = useState<IssuedPoolToken>();
  const endCreating = () => {
    setCreating(false);
    query.reload();
  };
  return (
    <Loaded query={query}>
      {force => (
        <>
          <Flex justify="between" align="center" style={{ flexWrap: 'wrap' }}>
            <Text color="secondary">
              A pool’s workers have no database, and do the work of its accounts alone.
            </Text>
            <ActionButton permission={riggerAdministerPermission} onPress={() => setCreating(true)}>
              Create a pool
            </ActionButton>
          </Flex>
          <Gaps force={force} />
          {force.pools.map(pool => (
            <PoolPanel key={pool.name} pool={pool} onIssued={setIssued} onChange={query.reload} />
          ))}
          {(force.pools.length === 0 || force.workers.length > 0 || force.queue.waiting > 0) && (
            <Panel title="Workers with a database" aside={<QueueLine queue={force.queue} />}>
              <WorkerTable
                label="Workers with a database"
                workers={force.workers}
                none="Start one with rigger worker."
              />
            </Panel>
          )}
          {creating && (
            <CreateDialog accounts={force.accounts} onIssued={setIssued} onClose={endCreating} />
          )}
          {issued && <SecretDialog token={issued} onClose={() => setIssued(undefined)} />}
        </>
      )}
    </Loaded>
  );
}
