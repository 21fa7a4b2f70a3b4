import { useState, type ReactNode } from 'react';
import { Flex, Text } from '@backstage/ui';
import { riggerChangePermission, titleOf, type Resource } from '@rigger/backstage-plugin-common';
import { useQuery } from '../data/useQuery';
import { CostCell } from '../parts/CostCell';
import { ActionButton, ButtonRow } from '../parts/ButtonRow';
import { ForEntity } from '../parts/ForEntity';
import { Aside } from '../parts/PagedTable';
import { Panel } from '../parts/Panel';
import { ResourceLink } from '../parts/ResourceLink';
import { StatusLabel } from '../parts/StatusLabel';
import { count } from '../text/names';
import { compareInputs, inputOf } from './differences';
import { PromoteDialog } from './PromoteDialog';
import type { Offer } from './promotion';
import { useGrid } from './useGrid';

function Comparison({ siblings }: { siblings: Resource[] }) {
  const classes = useGrid();
  const { blueprint } = siblings[0];
  const versions = useQuery(rigger => rigger.listBlueprintVersions(blueprint), [blueprint]).value;
  const digests = [...new Set(siblings.map(sibling => sibling.blueprint_digest))];
  const described = useQuery(
    rigger => Promise.all(digests.map(digest => rigger.getBlueprint(blueprint, digest))),
    [blueprint, digests],
  ).value;
  const variableOf = (name: string, digest?: string) =>
    described
      ?.filter(version => !digest || version.digest === digest)
      .flatMap(version => version.variables)
      .find(variable => variable.name === name) ?? { name };
  const { differing, same } = compareInputs(siblings);
  const row = (label: string, cell: (sibling: Resource) => ReactNode, key = label) => (
    <tr key={key}>
      <th scope="row">{label}</th>
      {siblings.map(sibling => (
        <td key={sibling.id}>{cell(sibling)}</td>
      ))}
    </tr>
  );
  const differs = (key: 'blueprint_digest' | 'region') =>
    siblings.some(sibling => sibling[key] !== siblings[0][key]);
  return (
    <div className={classes.scroller}>
      <table className={classes.table}>
        <thead>
          <tr>
            <td />
            {siblings.map(({ id, environment }) => (
              <th key={id} scope="col">
                {environment ?? 'No environment'}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {row('Resource', sibling => (
            <ResourceLink resource={sibling} />
          ))}
          {row('State', ({ status }) => (
            <StatusLabel status={status} />
          ))}
          {row('Cost', resource => (
            <CostCell resource={resource} />
          ))}
          {differs('region') && row('Region', ({ region }) => region)}
          {differs('blueprint_digest') &&
            row(
              'Blueprint version',
              sibling => versions?.items.find(v => v.digest === sibling.blueprint_digest)?.label,
            )}
          {differing.map(input =>
            row(
              titleOf(variableOf(input)),
              sibling => (
                <>
                  {inputOf(sibling, variableOf(input, sibling.blueprint_digest))}
                  {sibling.overrides?.includes(input) && <Aside>Its own value</Aside>}
                </>
              ),
              `inputs.${input}`,
            ),
          )}
        </tbody>
      </table>
      <Text as="p" variant="body-small" color="secondary" style={{ marginTop: 8 }}>
        {differing.length === 0 && 'No input differs.'}
        {differing.length > 0 && same.length > 0 && `Alike in ${count(same.length, 'more input')}.`}
      </Text>
    </div>
  );
}

function Siblings({ id }: { id: string }) {
  const { value, reload } = useQuery(
    async rigger => {
      const [source, siblings, promotions] = await Promise.all([
        rigger.getResource(id),
        rigger.listSiblings(id),
        rigger.listPromotions(id),
      ]);
      return { source, siblings: siblings.items, promotions: promotions.items };
    },
    [id],
    5_000,
  );
  const [chosen, setChosen] = useState<Offer>();
  if (!value) return null;

  const { source, siblings, promotions } = value;
  const offers = promotions
    .filter(({ denied }) => !denied)
    .map<Offer>(promotion => ({
      source,
      promotion,
      target: siblings.find(({ name }) => name === promotion.target),
    }));
  if (siblings.length < 2 && offers.length === 0) return null;

  return (
    <Panel title="Environments">
      <Flex direction="column" gap="4">
        {siblings.length > 1 ? (
          <Comparison siblings={siblings} />
        ) : (
          <Text as="p">
            A promotion makes a sibling of {source.name} in another environment, with the same
            inputs.
          </Text>
        )}
        {promotions.length > 0 && (
          <ButtonRow reasons={promotions.map(({ denied }) => denied)}>
            {offers.map(offer => (
              <ActionButton
                permission={riggerChangePermission}
                key={offer.target?.id ?? offer.promotion.environment}
                onPress={() => setChosen(offer)}
              >
                {`Promote to ${offer.target?.name ?? offer.promotion.environment}`}
              </ActionButton>
            ))}
          </ButtonRow>
        )}
      </Flex>
      {chosen && (
        <PromoteDialog {...chosen} onChange={reload} onClose={() => setChosen(undefined)} />
      )}
    </Panel>
  );
}

/** A resource beside its siblings in other environments, with what differs. It hides where there are none. */
export function SiblingsCard() {
  return <ForEntity>{id => <Siblings id={id} />}</ForEntity>;
}
