import { Alert, Flex, Text } from '@backstage/ui';
import {
  riggerChangePermission,
  RiggerError,
  type RiggerClient,
  type Scan,
} from '@rigger/backstage-plugin-common';
import { useCommand } from '../data/useCommand';
import { useQuery } from '../data/useQuery';
import { ActionButton } from '../parts/ButtonRow';
import { ErrorAlert } from '../parts/ErrorAlert';
import { When } from '../parts/When';
import { count } from '../text/names';
import { Unlisted } from './Unlisted';

/** Gives null if nobody has scanned yet. */
async function latestScan(rigger: RiggerClient): Promise<Scan | null> {
  try {
    return await rigger.getScan('latest');
  } catch (error) {
    if (error instanceof RiggerError && error.problem.code === 'not_found') return null;
    throw error;
  }
}

function Progress({ scan }: { scan: Scan | null }) {
  if (!scan) return <>Nothing has been scanned yet.</>;
  const regions = count(scan.regions.length, 'region');
  const sought = scan.types?.join(', ').replace(/^all$/, 'every type') ?? 'instances and buckets';
  if (!scan.finished_at) return <>{`Scanning ${regions} for ${sought}…`}</>;
  return (
    <>
      Scanned {regions} for {sought} <When time={scan.finished_at} /> and found{' '}
      {count(scan.found, 'object')}.
    </>
  );
}

function Failures({ failures }: Pick<Scan, 'failures'>) {
  const lines = failures.map(({ account_id, region, error }) => {
    const place = [account_id, region].filter(Boolean).join(', ');
    return (
      <div key={place}>
        {place && `${place}: `}
        {error.message} {error.hint}
      </div>
    );
  });
  const title = 'The scan could not look everywhere. Earlier results from there are kept.';
  return <Alert role="alert" icon status="warning" title={title} description={lines} />;
}

/** Follows the latest scan, and starts one for a type or, without one, for instances and buckets. */
export function useScan(type?: string) {
  const query = useQuery(latestScan, [], scan => (scan && !scan.finished_at ? 1_000 : 30_000));
  const { busy, error, send } = useCommand();
  const scan = query.value;
  return {
    type,
    scan,
    scanning: busy || (!!scan && !scan.finished_at),
    error: error ?? query.error,
    start: () => send(rigger => rigger.startScan(type).then(query.reload)),
  };
}

/** Says how the latest scan stands, beside the button that starts another. */
export function ScanBar({ type, scan, scanning, error, start }: ReturnType<typeof useScan>) {
  return (
    <>
      <Flex align="center" justify="between" gap="3" style={{ flexWrap: 'wrap' }}>
        <Text role="status" aria-label="Scan" color="secondary">
          {scan !== undefined && <Progress scan={scan} />}
        </Text>
        <ActionButton permission={riggerChangePermission} isPending={scanning} onPress={start}>
          Scan accounts
        </ActionButton>
      </Flex>
      <ErrorAlert error={error} />
      {!!scan?.failures.length && <Failures failures={scan.failures} />}
      {type && <Unlisted gaps={scan?.unlisted} />}
    </>
  );
}
