import { useId, type ReactNode } from 'react';
import { Flex, Text } from '@backstage/ui';

/** A titled part of a dialog. */
export function Section(props: { title: string; lead?: string; children: ReactNode }) {
  const id = useId();
  return (
    <Flex direction="column" gap="1" role="group" aria-labelledby={id}>
      <Text as="h3" id={id} variant="body-large" weight="bold">
        {props.title}
      </Text>
      {props.lead && (
        <Text as="p" color="secondary">
          {props.lead}
        </Text>
      )}
      {props.children}
    </Flex>
  );
}
