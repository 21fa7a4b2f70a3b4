import { useRef, type ReactNode } from 'react';
import type { BasicPermission } from '@backstage/plugin-permission-common';
import { Button, Flex, Text, type ButtonProps } from '@backstage/ui';
import { useDenied } from '../data/useDenied';
import { Advice } from './Advice';

interface ActionButtonProps extends ButtonProps {
  denied?: string;
  /** The button is hidden if Backstage's policy denies this. */
  permission?: BasicPermission;
}

/**
 * A button that is disabled when Rigger gives a reason why the user may not press it. It ignores the
 * second click of a double click, since the first may have closed a dialog or put it under the pointer.
 */
export function ActionButton({ denied, permission, onPress, ...props }: ActionButtonProps) {
  const clicks = useRef(0);
  if (useDenied(permission)) return null;
  return (
    <span title={denied} onClickCapture={({ detail }) => (clicks.current = detail)}>
      <Button
        size="small"
        variant="secondary"
        {...props}
        onPress={event =>
          (event.pointerType === 'keyboard' || clicks.current < 2) && onPress?.(event)
        }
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
          <Advice text={reason} />
        </Text>
      ))}
    </Flex>
  );
}
