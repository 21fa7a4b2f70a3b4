import useInterval from 'react-use/esm/useInterval';
import useUpdate from 'react-use/esm/useUpdate';
import { Text } from '@backstage/ui';
import { exactTime, relativeTime } from '../text/time';

interface WhenProps {
  time: string;
  /** The reader's own by default. */
  zone?: string;
  /** Puts the exact time on a line of its own. */
  stacked?: boolean;
}

/** A moment: how far it is from now, and when it is exactly. */
export function When({ time, zone, stacked }: WhenProps) {
  useInterval(useUpdate(), 30_000);
  const exact = exactTime(time, zone);
  return (
    <time dateTime={time}>
      {relativeTime(time)}{' '}
      {stacked ? (
        <Text as="div" variant="body-small" color="secondary">
          {exact}
        </Text>
      ) : (
        <span style={{ whiteSpace: 'nowrap' }}>({exact})</span>
      )}
    </time>
  );
}
