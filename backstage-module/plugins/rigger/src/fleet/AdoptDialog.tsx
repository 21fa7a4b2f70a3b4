import { useState } from 'react';
import { useNavigate } from 'react-router-dom';
import { Text, TextField } from '@backstage/ui';
import type { Discovery } from '@rigger/backstage-plugin-common';
import { useExport } from '../data/useExport';
import { AtField } from '../parts/AtField';
import { FormDialog } from '../parts/FormDialog';
import { OwnerSelect } from '../parts/OwnerSelect';
import { useRunHref } from '../routes';
import { GeneratedCode } from './GeneratedCode';

/** Takes one object under management, then opens the run that imports it. */
export function AdoptDialog({ found, onClose }: { found: Discovery; onClose: () => void }) {
  const { cloud_id, region, blueprint, type } = found;
  const navigate = useNavigate();
  const runHref = useRunHref();
  const [name, setName] = useState(found.name);
  const [owner, setOwner] = useState<string>();
  const [leaveOut, setLeaveOut] = useState<string[]>([]);
  const code = useExport(found, leaveOut);
  return (
    <FormDialog
      title={`Adopt ${cloud_id}`}
      submitLabel="Adopt"
      width={type ? 760 : undefined}
      ready={!!owner && !!name && (!type || !!code.value?.files)}
      onSubmit={async rigger => {
        const how = type ? { type, export: code.value?.id } : { blueprint };
        const request = { action: 'adopt', name, owner, region, cloud_id, ...how };
        navigate(runHref((await rigger.submit(request)).run.id));
      }}
      onClose={onClose}
    >
      <Text as="p">
        Rigger imports it and gives it a repository and an entity. In the cloud only Rigger's own
        tags change.
      </Text>
      <AtField name="name">
        {marks => <TextField {...marks} label="Name" value={name} onChange={setName} />}
      </AtField>
      <OwnerSelect label="Owner" value={owner} onChange={setOwner} />
      {type && <GeneratedCode query={code} leaveOut={leaveOut} onChange={setLeaveOut} />}
    </FormDialog>
  );
}
