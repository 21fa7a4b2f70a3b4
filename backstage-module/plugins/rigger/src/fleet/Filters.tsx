import { useSearchParams } from 'react-router-dom';
import { Flex, Select, Switch } from '@backstage/ui';
import { useQuery } from '../data/useQuery';
import { shortRef, words } from '../text/names';
import { FilterField, useSetFilter } from './address';
import { chosen, STATUS_CHOICES } from './filter';

const ALL = '*';

/** Narrows the fleet. The choices live in the page's address. */
export function Filters() {
  const [params] = useSearchParams();
  const set = useSetFilter();

  const summary = useQuery(rigger => rigger.getSummary({ retired: true }), []).value;
  const owners = summary?.items.map(({ owner }) => owner);
  const choices = useQuery(rigger => rigger.getChoices({}), []).value;
  const environments = choices?.environments?.map(({ name }) => name);

  const blueprint = chosen(params, 'blueprint');
  const versions = useQuery(
    async rigger => (blueprint ? (await rigger.listBlueprintVersions(blueprint)).items : []),
    [blueprint],
  ).value;
  const labels = new Map(versions?.map(({ digest, label }) => [digest, label]));

  function select(key: string, ids: string[] = [], labelOf = (id: string) => id) {
    const value = chosen(params, key);
    const options = [...new Set(value ? [...ids, value] : ids)].map(id => ({
      id,
      label: labelOf(id),
    }));
    return (
      <Select
        label={words(key)}
        style={{ flex: '1 1 140px' }}
        search={options.length > 12 || undefined}
        value={value ?? ALL}
        onChange={id => set(key, id === ALL ? '' : String(id))}
        options={[{ id: ALL, label: 'All' }, ...options]}
      />
    );
  }
  return (
    <Flex role="search" align="end" gap="3" style={{ flexWrap: 'wrap' }}>
      <FilterField name="q" label="Name" style={{ flex: '2 1 180px' }} />
      {select('owner', owners, shortRef)}
      {(environments || chosen(params, 'environment')) && select('environment', environments)}
      {select('status', [...STATUS_CHOICES.keys()], words)}
      {select('region', choices?.regions)}
      {select('blueprint', choices?.blueprints)}
      {(labels.size > 1 || chosen(params, 'version')) &&
        select('version', [...labels.keys()], digest => labels.get(digest) ?? 'Another')}
      {chosen(params, 'stack') && select('stack')}
      <Flex pb="1.5">
        <Switch
          label="Include retired"
          isSelected={chosen(params, 'retired') === 'true'}
          onChange={on => set('retired', on ? 'true' : '')}
        />
      </Flex>
    </Flex>
  );
}
