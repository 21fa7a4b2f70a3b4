import type { ReactNode } from 'react';
import { Button, Flex, Text, type ButtonProps } from '@backstage/ui';

/** A button that is disabled when Rigger gives a reason why the user may not press it. */
export function ActionButton({ denied, ...props }: ButtonProps & { denied?: string }) {
  return (
    <span title={denied}>
      <Button
        size="small"
        variant="secondary"
        {...props}
        isDisabled={!!denied || props.isDisabled}
      />
    </span>
  );
}

/** Lays out buttons. The reasons are spelt out because a keyboard cannot reach a tooltip. */
export function ButtonRow(props: { reasons?: (string | undefined)[]; children: ReactNode }) {
  return (
    <Flex direction="column" gap="2">
      <Flex gap="2" align="center" style={{ flexWrap: 'wrap' }}>
        {props.children}
      </Flex>
      {[...new Set(props.reasons)].filter(Boolean).map(reason => (
        <Text key={reason} as="p" variant="body-small" color="secondary">
          {reason}
        </Text>
      ))}
    </Flex>
  );
}
