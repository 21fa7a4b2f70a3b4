import { stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import { catalogApiRef, useEntity } from '@backstage/plugin-catalog-react';
import { useApi } from '@backstage/core-plugin-api';
import { Button, Flex, Menu, MenuItem, MenuTrigger, Text } from '@backstage/ui';
import { RiArrowDownSLine } from '@remixicon/react';
import type { Resource } from '@rigger/backstage-plugin-common';
import { useQuery } from '../data/useQuery';
import { CostCell } from '../parts/CostCell';
import { Empty } from '../parts/Empty';
import { Loaded } from '../parts/Loaded';
import { Aside } from '../parts/PagedTable';
import { Panel } from '../parts/Panel';
import { ResourceLink } from '../parts/ResourceLink';
import { StatusLabel } from '../parts/StatusLabel';
import { billed, dollars } from '../text/money';
import { count, shortRef } from '../text/names';
import { isOwnedBy } from './EntityNote';
import { useGrid } from './useGrid';

const MOST_SHOWN = 200;
const WHOLE_WORDS = { overflowWrap: 'normal', wordBreak: 'normal' } as const;

const relation = (entity: Entity, type: string, kind: string) =>
  entity.relations?.find(r => r.type === type && r.targetRef.startsWith(`${kind}:`))?.targetRef;

/** Opens a template's form with the entity, and its owner, filled in. */
function AddMenu({ entity }: { entity: Entity }) {
  const catalog = useApi(catalogApiRef);
  const templates = useQuery(
    () => catalog.getEntities({ filter: { kind: 'template', 'metadata.tags': 'rigger' } }),
    [],
  ).value?.items;
  const formData = JSON.stringify({
    owner: relation(entity, 'ownedBy', 'group'),
    catalog_system: relation(entity, 'partOf', 'system'),
    [`catalog_${entity.kind.toLowerCase()}`]: stringifyEntityRef(entity),
  });
  if (!templates?.length) return null;
  return (
    <MenuTrigger>
      <Button size="small" variant="secondary" iconEnd={<RiArrowDownSLine />}>
        Add a resource
      </Button>
      <Menu>
        {templates
          .map(({ metadata }) => ({ ...metadata, title: metadata.title ?? metadata.name }))
          .sort((a, b) => a.title.localeCompare(b.title))
          .map(({ namespace = 'default', name, title }) => (
            <MenuItem
              key={name}
              href={`/create/templates/${namespace}/${name}?${new URLSearchParams({ formData })}`}
            >
              {title}
            </MenuItem>
          ))}
      </Menu>
    </MenuTrigger>
  );
}

function total(resources: Resource[]): string {
  const sum = resources.reduce((all, resource) => all + (billed(resource)?.monthly_usd ?? 0), 0);
  if (resources.every(({ cost }) => cost)) return `${dollars(sum)}/month`;
  return sum ? `at least ${dollars(sum)}/month` : '';
}

function ByEnvironment({ resources, foreign }: { resources: Resource[]; foreign?: boolean }) {
  const classes = useGrid();
  const environments = [...new Set(resources.map(({ environment }) => environment))].sort();
  return (
    <div className={classes.scroller}>
      <table className={classes.table}>
        {environments.map(environment => {
          const here = resources.filter(resource => resource.environment === environment);
          return (
            <tbody key={environment ?? ''}>
              <tr>
                <th scope="rowgroup" colSpan={3}>
                  {environment ?? 'No environment'}
                </th>
                <th scope="rowgroup">{!foreign && total(here)}</th>
              </tr>
              {here.map(resource => (
                <tr key={resource.id}>
                  <td style={{ paddingLeft: 16, ...WHOLE_WORDS }}>
                    <ResourceLink resource={resource} />
                    {foreign && <Aside>of {shortRef(resource.owner)}</Aside>}
                  </td>
                  <td>
                    {resource.blueprint}
                    {resource.members && <Aside>{count(resource.members.length, 'member')}</Aside>}
                  </td>
                  <td style={WHOLE_WORDS}>
                    <StatusLabel status={resource.status} />
                  </td>
                  <td>
                    <CostCell resource={resource} />
                  </td>
                </tr>
              ))}
            </tbody>
          );
        })}
      </table>
    </div>
  );
}

/** Anyone can name any entity, so what is not its owner's must not pass for a part of it. */
function ByOwner({ all, entity }: { all: Resource[]; entity: Entity }) {
  // A stack stands for its members, and its cost is theirs.
  const stacks = new Set(all.map(({ name }) => name));
  const resources = all.filter(({ stack }) => !stack || !stacks.has(stack));
  const own = resources.filter(({ owner }) => isOwnedBy(entity, owner));
  const others = resources.filter(resource => !own.includes(resource));
  return (
    <>
      {own.length > 0 && <ByEnvironment resources={own} />}
      {others.length > 0 && (
        <Flex direction="column" gap="1" role="group" aria-label="Attached by other owners">
          <Text as="h3" weight="bold">
            Attached by other owners
          </Text>
          <Text as="p" variant="body-small" color="secondary">
            Their owners named this {entity.kind}, and nobody here was asked. They count in no
            total.
          </Text>
          <ByEnvironment resources={others} foreign />
        </Flex>
      )}
    </>
  );
}

/** The resources of a Component or a System, by environment. */
export function ResourcesCard() {
  const { entity } = useEntity();
  const filter = { [entity.kind.toLowerCase()]: stringifyEntityRef(entity), limit: MOST_SHOWN };
  const query = useQuery(rigger => rigger.listResources(filter), [filter], 10_000);
  return (
    <Panel title="Cloud resources" aside={<AddMenu entity={entity} />}>
      <Loaded query={query}>
        {({ items, next_cursor }) =>
          items.length ? (
            <>
              <ByOwner all={items} entity={entity} />
              {next_cursor && <Text color="secondary">These are the first {MOST_SHOWN}.</Text>}
            </>
          ) : (
            <Empty title="No resources yet">
              Add one, or choose Connect to a service on the page of one that exists.
            </Empty>
          )
        }
      </Loaded>
    </Panel>
  );
}
