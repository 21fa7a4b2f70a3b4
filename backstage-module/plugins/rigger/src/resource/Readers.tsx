import { Flex, Text } from '@backstage/ui';
import type { Delivered } from '@rigger/backstage-plugin-common';

const code = {
  margin: '4px 0 0',
  padding: 12,
  overflowX: 'auto',
  fontSize: 'var(--bui-font-size-2)',
  border: '1px solid var(--bui-border-2)',
  borderRadius: 4,
} as const;

/** The lines with which an application gets a delivered secret. */
export function Readers({ delivered }: { delivered: Delivered }) {
  const readers = {
    'External Secrets': delivered.external_secret,
    'Vault Agent': delivered.vault_agent,
  };
  return (
    <Flex direction="column" gap="3">
      <Text as="p">Its keys are {delivered.keys.join(', ')}.</Text>
      {Object.entries(readers).map(([name, lines]) => (
        <section key={name} aria-label={name}>
          <Text weight="bold">{name}</Text>
          <pre style={code}>{lines}</pre>
        </section>
      ))}
    </Flex>
  );
}
