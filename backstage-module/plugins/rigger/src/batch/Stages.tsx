import { Flex, Text } from '@backstage/ui';
import type { BatchItem } from '@rigger/backstage-plugin-common';
import { countsOf, stageName } from '../text/batches';
import { Progress } from './Progress';

/** The progress of each stage, if there are several. */
export function Stages({ items }: { items: BatchItem[] }) {
  const stages = [...new Set(items.map(({ stage = 0 }) => stage))].sort((a, b) => a - b);
  if (stages.length < 2) return null;
  return (
    <Flex gap="4" style={{ flexWrap: 'wrap' }}>
      {stages.map((stage, index) => {
        const own = items.filter(item => (item.stage ?? 0) === stage);
        const environments = own.map(({ environment }) => environment);
        const name = stageName(index + 1, environments);
        return (
          <div key={index} role="group" aria-label={name} style={{ flex: '1 1 200px' }}>
            <Text as="div" weight="bold" style={{ marginBottom: 4 }}>
              {name}
            </Text>
            <Progress label={name} counts={countsOf(own)} />
          </div>
        );
      })}
    </Flex>
  );
}
