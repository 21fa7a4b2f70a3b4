import { Button, Flex, Text } from '@backstage/ui';
import type { Pages } from '../data/usePages';

/** Moves through a list that has more than one page. */
export function Pager(props: { pages: Pick<Pages<unknown>, 'number' | 'next' | 'previous'> }) {
  const { number, next, previous } = props.pages;
  if (!next && !previous) return null;
  return (
    <Flex justify="end" align="center" gap="2" mt="3">
      <Text color="secondary" aria-live="polite">
        Page {number}
      </Text>
      <Button size="small" variant="secondary" isDisabled={!previous} onPress={previous}>
        Previous
      </Button>
      <Button size="small" variant="secondary" isDisabled={!next} onPress={next}>
        Next
      </Button>
    </Flex>
  );
}
