import { Text } from '@backstage/ui';
import type { Scan } from '@rigger/backstage-plugin-common';
import { count } from '../text/names';

/** The types of which objects may be missing, and why. */
export function Unlisted({ gaps }: { gaps: Scan['unlisted'] }) {
  return (
    <>
      {gaps?.map(({ types, reason }) => (
        <Text key={reason} as="div" variant="body-small" color="secondary">
          <details>
            <summary>
              {count(types.length, 'type')} could not be listed. {reason}
            </summary>
            {types.join(', ')}
          </details>
        </Text>
      ))}
    </>
  );
}
