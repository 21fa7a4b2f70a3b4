import { useState } from 'react';
import { EntityRefLink } from '@backstage/plugin-catalog-react';
import { Alert, Flex, Text } from '@backstage/ui';
import {
  entityRefOf,
  riggerChangePermission,
  type RiggerClient,
} from '@rigger/backstage-plugin-common';
import { ActionButton } from '../parts/ButtonRow';
import { FormDialog } from '../parts/FormDialog';
import { shortRef } from '../text/names';
import type { ResourceProps } from './props';

/** The resources that refer to this one and so keep it. An administrator can cut each. */
export function UsedBy({ resource, onChange }: ResourceProps) {
  const [cutting, setCutting] = useState<string>();
  const [asked, setAsked] = useState<string>();
  if (!resource.used_by?.length) return null;

  async function cut(rigger: RiggerClient, user: string) {
    const after = await rigger.cutReferences(resource.id, user);
    setAsked(after.used_by?.find(({ name }) => name === user)?.name);
    onChange();
  }
  return (
    <Flex direction="column" gap="1" role="group" aria-label="Used by">
      <Text variant="body-small" color="secondary">
        Used by these, which keep it from being destroyed
      </Text>
      {resource.used_by.map(({ name, owner }) => (
        <Flex key={name} align="center" gap="2">
          <Text>
            <EntityRefLink entityRef={entityRefOf({ name })} hideIcon /> ({shortRef(owner)})
          </Text>
          {!resource.denied?.cut && (
            <ActionButton permission={riggerChangePermission} onPress={() => setCutting(name)}>
              Cut
            </ActionButton>
          )}
        </Flex>
      ))}
      {resource.used_by.some(({ name }) => name === asked) && (
        <Alert
          icon
          status="info"
          title={`The cut needs a review. Its run is on the page of ${asked}.`}
        />
      )}
      {cutting && (
        <FormDialog
          title={`Cut the references of ${cutting}`}
          submitLabel="Cut"
          destructive
          onSubmit={rigger => cut(rigger, cutting)}
          onClose={() => setCutting(undefined)}
        >
          <Text as="p">
            {cutting} stops following {resource.name}, and its owner is told. Its inputs keep their
            values, so nothing changes in the cloud. A request of its that waits is cancelled.
          </Text>
        </FormDialog>
      )}
    </Flex>
  );
}
