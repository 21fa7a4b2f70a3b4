import type { ReactNode } from 'react';
import { Card, CardBody, CardHeader, Flex, Text } from '@backstage/ui';
import { useLegible } from './useLegible';

/** A titled card, which assistive technology lists as a region. */
export function Panel(props: { title: string; aside?: ReactNode; children: ReactNode }) {
  return (
    <Card className={useLegible()} role="region" aria-label={props.title}>
      <CardHeader>
        <Flex justify="between" align="center" style={{ flexWrap: 'wrap' }}>
          <Text as="h3" variant="title-x-small" weight="bold" style={{ overflowWrap: 'anywhere' }}>
            {props.title}
          </Text>
          {props.aside}
        </Flex>
      </CardHeader>
      <CardBody>{props.children}</CardBody>
    </Card>
  );
}
