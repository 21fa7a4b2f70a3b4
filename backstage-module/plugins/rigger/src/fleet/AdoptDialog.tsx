import { useState } from 'react';
import { useNavigate } from 'react-router-dom';
import { Text, TextField } from '@backstage/ui';
import type { Discovery } from '@rigger/backstage-plugin-common';
import { AtField } from '../parts/AtField';
import { FormDialog } from '../parts/FormDialog';
import { OwnerSelect } from '../parts/OwnerSelect';
import { useRunHref } from '../routes';

/** Takes one object under management, then opens the run that imports it. */
export function AdoptDialog({ found, onClose }: { found: Discovery; onClose: () => void }) {
  const { cloud_id, region, blueprint } = found;
  const navigate = useNavigate();
  const runHref = useRunHref();
  const [name, setName] = useState(found.name);
  const [owner, setOwner] = useState<string>();
  return (
    <FormDialog
      title={`Adopt ${cloud_id}`}
      submitLabel="Adopt"
      ready={!!owner && !!name}
      onSubmit={async rigger => {
        const request = { action: 'adopt', name, owner, region, blueprint, cloud_id };
        navigate(runHref((await rigger.submit(request)).run.id));
      }}
      onClose={onClose}
    >
      <Text as="p">
        Rigger imports it and gives it a repository and an entity. In AWS only Rigger's own tags
        change.
      </Text>
      <AtField name="name">
        {marks => <TextField {...marks} label="Name" value={name} onChange={setName} />}
      </AtField>
      <OwnerSelect label="Owner" value={owner} onChange={setOwner} />
    </FormDialog>
  );
}
