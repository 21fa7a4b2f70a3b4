import { useState, type ReactNode } from 'react';
import { Flex, Text } from '@backstage/ui';
import type { Resource, Submission } from '@rigger/backstage-plugin-common';
import { useQuery } from '../data/useQuery';
import { ActionButton, ButtonRow } from '../parts/ButtonRow';
import { ForEntity } from '../parts/ForEntity';
import { Aside } from '../parts/PagedTable';
import { Panel } from '../parts/Panel';
import { ResourceLink } from '../parts/ResourceLink';
import { StatusLabel } from '../parts/StatusLabel';
import { PreviewDialog } from '../resource/dialogs/PreviewDialog';
import { presentCost } from '../text/money';
import { count } from '../text/names';
import { compareInputs, inputOf } from './differences';
import { PromoteDialog, type Promotion } from './PromoteDialog';
import { useGrid } from './useGrid';

function Comparison({ siblings }: { siblings: Resource[] }) {
  const classes = useGrid();
  const { blueprint } = siblings[0];
  const versions = useQuery(rigger => rigger.listBlueprintVersions(blueprint), [blueprint]).value;
  const { differing, same } = compareInputs(siblings);
  const row = (label: string, cell: (sibling: Resource) => ReactNode) => (
    <tr key={label}>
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
          {row('Cost', presentCost)}
          {differs('region') && row('Region', ({ region }) => region)}
          {differs('blueprint_digest') &&
            row(
              'Blueprint version',
              sibling => versions?.items.find(v => v.digest === sibling.blueprint_digest)?.label,
            )}
          {differing.map(input =>
            row(input, sibling => (
              <>
                {inputOf(sibling, input)}
                {sibling.overrides?.includes(input) && <Aside>Its own value</Aside>}
              </>
            )),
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
      const [source, { items }] = await Promise.all([
        rigger.getResource(id),
        rigger.listSiblings(id),
      ]);
      return { source, siblings: items };
    },
    [id],
    () => 5_000,
  );
  const owner = value?.source.owner;
  const choices = useQuery(async rigger => (owner ? rigger.getChoices({ owner }) : null), [owner]);
  const [promotion, setPromotion] = useState<Promotion>();
  const [preview, setPreview] = useState<Submission>();
  if (!value) return null;

  const { source, siblings } = value;
  const promotions = (choices.value?.environments ?? [])
    .filter(({ name }) => name !== source.environment)
    .flatMap<Promotion>(({ name: environment }) => {
      const there = siblings.filter(other => other.environment === environment);
      if (there.length === 0) return { source, environment };
      // Nothing is promoted back to where it came from.
      return there
        .filter(target => target.name !== source.promoted_from)
        .map(target => ({ source, environment, target }));
    });
  if (siblings.length < 2 && promotions.length === 0) return null;
  const denied = source.applied ? source.denied?.settings : 'It has not been created yet.';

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
          <ButtonRow reasons={[denied]}>
            {promotions.map(offer => (
              <ActionButton
                key={offer.target?.id ?? offer.environment}
                denied={denied}
                onPress={() => setPromotion(offer)}
              >
                {`Promote to ${offer.target?.name ?? offer.environment}`}
              </ActionButton>
            ))}
          </ButtonRow>
        )}
      </Flex>
      {promotion && (
        <PromoteDialog
          {...promotion}
          onSubmitted={setPreview}
          onClose={() => setPromotion(undefined)}
        />
      )}
      {preview && (
        <PreviewDialog
          submission={preview}
          onClose={() => {
            setPreview(undefined);
            reload();
          }}
        />
      )}
    </Panel>
  );
}

/** A resource beside its siblings in other environments, with what differs. It hides where there are none. */
export function SiblingsCard() {
  return <ForEntity>{id => <Siblings id={id} />}</ForEntity>;
}
