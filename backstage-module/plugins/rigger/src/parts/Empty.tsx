import { Flex, Text } from '@backstage/ui';

/** Stands in for a list with nothing in it. */
export function Empty({ title, children }: { title: string; children: string }) {
  return (
    <Flex direction="column" align="center" gap="1" py="8">
      <Text weight="bold">{title}</Text>
      <Text color="secondary">{children}</Text>
    </Flex>
  );
}
