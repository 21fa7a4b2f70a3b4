import type { ReactNode } from 'react';
import { Flex, Skeleton } from '@backstage/ui';
import type { Query } from '../data/useQuery';
import { ErrorAlert } from './ErrorAlert';

/** Shows a query's answer, or why there is none. The last answer stays under a failed refresh. */
export function Loaded<T>(props: {
  query: Query<T | undefined>;
  children: (value: T) => ReactNode;
}) {
  const { value, error, reload } = props.query;
  if (value === undefined && !error) {
    return (
      <Flex direction="column" gap="3" role="progressbar" aria-label="Loading">
        {['60%', '90%', '75%'].map(width => (
          <Skeleton key={width} width={width} height={20} />
        ))}
      </Flex>
    );
  }
  return (
    <Flex direction="column" gap="4">
      <ErrorAlert error={error} onRetry={reload} />
      {value !== undefined && props.children(value)}
    </Flex>
  );
}
