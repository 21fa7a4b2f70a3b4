import useAsync from 'react-use/esm/useAsync';
import { stringifyEntityRef } from '@backstage/catalog-model';
import { useApi } from '@backstage/core-plugin-api';
import { catalogApiRef } from '@backstage/plugin-catalog-react';
import { Select } from '@backstage/ui';
import { shortRef } from '../text/names';
import { AtField } from './AtField';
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
      <AtField name="owner" choice={value}>
        {marks => (
          <Select
            {...marks}
            label={label}
            search
            value={value ?? null}
            onChange={key => onChange(String(key))}
            options={(groups.value ?? []).map(id => ({ id, label: shortRef(id) }))}
          />
        )}
      </AtField>
      <ErrorAlert error={groups.error} />
    </>
  );
}
