import useAsync from 'react-use/esm/useAsync';
import { stringifyEntityRef } from '@backstage/catalog-model';
import { useApi } from '@backstage/core-plugin-api';
import { catalogApiRef } from '@backstage/plugin-catalog-react';
import { shortRef } from '../text/names';
import { SelectAt } from './AtField';
import { ErrorAlert } from './ErrorAlert';

interface OwnerSelectProps {
  label: string;
  value?: string;
  onChange: (owner: string) => void;
}

/** Picks one of the catalog's groups, so that a typing error cannot give a resource to nobody. */
export function OwnerSelect({ label, value, onChange }: OwnerSelectProps) {
  const catalog = useApi(catalogApiRef);
  const groups = useAsync(async () => {
    const fields = ['kind', 'metadata.namespace', 'metadata.name'];
    const { items } = await catalog.getEntities({ filter: { kind: 'Group' }, fields });
    return items.map(stringifyEntityRef).sort();
  }, [catalog]);
  return (
    <>
      <SelectAt
        name="owner"

        label={label}
        search
        value={value}
        onChange={onChange}
        options={(groups.value ?? []).map(id => ({ id, label: shortRef(id) }))}
      />
      <ErrorAlert error={groups.error} />
    </>
  );
}
