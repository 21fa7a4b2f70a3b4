import { useState } from 'react';
import { useNavigate } from 'react-router-dom';
import { Alert, Checkbox, Flex, Text } from '@backstage/ui';
import {
  RiggerError,
  type BatchForecast,
  type RiggerClient,
  type Upgrade,
} from '@rigger/backstage-plugin-common';
import { useQuery } from '../data/useQuery';
import { InputsForm } from '../inputs/InputsForm';
import { useDraft } from '../inputs/useDraft';
import { SelectAt, TextAt } from '../parts/AtField';
import { FormDialog } from '../parts/FormDialog';
import { Loaded } from '../parts/Loaded';
import { Section } from '../parts/Section';
import { useBatchHref } from '../routes';
import { stageName } from '../text/batches';
import { count, listed } from '../text/names';

const ALL = '*';
const MOST_AT_A_TIME = 50;
const MOST_NAMED = 5;
const COLUMN = { flex: '1 1 200px', minWidth: 0 };

function widthOf(typed: string): number {
  const width = Number(typed.trim());
  if (Number.isInteger(width) && width >= 1 && width <= MOST_AT_A_TIME) return width;
  const detail = `Give a whole number from 1 to ${MOST_AT_A_TIME}.`;
  throw new RiggerError({ status: 422, code: 'invalid_request', field: 'width', detail });
}

const namedIn = (upgrades: Upgrade[], key: 'needs' | 'drops') => [
  ...new Set(upgrades.flatMap(upgrade => upgrade[key] ?? [])),
];

function Extent({ forecast: { stages, upgrades } }: { forecast: BatchForecast }) {
  const moving = upgrades.filter(({ skipped }) => !skipped);
  const skipped = upgrades.filter(upgrade => upgrade.skipped);
  const drops = namedIn(moving, 'drops');
  return (
    <>
      <Text as="p" weight="bold">
        {moving.length > 0
          ? `It moves ${count(moving.length, 'resource')} to version ${moving[0].to_label}, with the newest providers that this allows.`
          : 'None of the resources that you may change can be moved.'}
      </Text>
      {moving.length > 0 && (
        <ol aria-label="Stages" style={{ margin: 0, padding: 0, listStyle: 'none' }}>
          {stages.map(({ environments, resources }, index) => (
            <li key={index}>
              <Text>
                {stageName(index + 1, environments)}, {count(resources, 'resource')}
              </Text>
            </li>
          ))}
        </ol>
      )}
      {drops.length > 0 && (
        <Alert
          icon
          status="warning"
          title={`The new version drops the values of ${listed(drops)}.`}
        />
      )}
      {skipped.length > 0 && (
        <Alert
          icon
          status="info"
          title={`It leaves out ${count(skipped.length, 'resource')}.`}
          description={skipped.slice(0, MOST_NAMED).map(({ name, skipped: why }) => (
            <div key={name}>
              {name}: {why?.message}
            </div>
          ))}
        />
      )}
    </>
  );
}

/** Asks how a rollout is to go, and leads to its page, where the plans are confirmed. */
export function RolloutDialog({ blueprint, onClose }: { blueprint: string; onClose: () => void }) {
  const navigate = useNavigate();
  const batchHref = useBatchHref();
  const [chosen, setChosen] = useState(ALL);
  const [width, setWidth] = useState('5');
  const [replaces, setReplaces] = useState(false);

  const environment = chosen === ALL ? undefined : chosen;
  const choices = useQuery(rigger => rigger.getChoices({}), []).value;
  const environments = (choices?.environments ?? []).map(({ name }) => ({ id: name, label: name }));
  const query = useQuery(
    async rigger => {
      const [forecast, version] = await Promise.all([
        rigger.forecastBatch({ rollout: { blueprint, environment } }),
        rigger.getBlueprint(blueprint),
      ]);
      const moving = forecast.upgrades.filter(({ skipped }) => !skipped);
      const needs = namedIn(moving, 'needs');
      const variables = version.variables.filter(({ name }) => needs.includes(name));
      return { forecast, moves: moving.length > 0, asked: { ...version, variables } };
    },
    [blueprint, environment],
  );
  const { form, changes, check } = useDraft(query.value?.asked, {});
  // What is lacking is asked for below.
  const problem = query.value?.forecast.problem;
  const obstacle = query.value?.moves && !problem?.field?.startsWith('inputs.') && problem;

  async function start(rigger: RiggerClient) {
    const answers = { [blueprint]: changes.inputs };
    const batch = await rigger.startBatch({
      rollout: { blueprint, environment, answers, references: changes.references },
      width: widthOf(width),
      allow_replace: replaces,
      preview: true,
    });
    navigate(batchHref(batch.id));
  }

  const referring = Object.keys(changes.references).length > 0;
  const lead = `Each value goes only to the resources that lack it.${referring ? ' A reference goes to all of them.' : ''}`;
  return (
    <FormDialog
      title={`Roll out ${blueprint}`}
      submitLabel="Make the plans"
      width={640}
      ready={!!query.value?.moves && !obstacle}
      check={check}
      goesOn
      onSubmit={start}
      onClose={onClose}
    >
      <Flex gap="4" style={{ flexWrap: 'wrap' }}>
        {environments.length > 0 && (
          <div style={COLUMN}>
            <SelectAt
              name="environment"
              label="Environment"
              options={[{ id: ALL, label: 'All, in stages' }, ...environments]}
              value={chosen}
              onChange={setChosen}
            />
          </div>
        )}
        <div style={COLUMN}>
          <TextAt
            name="width"
            label="Resources at a time"
            inputMode="numeric"
            value={width}
            onChange={setWidth}
          />
        </div>
      </Flex>
      <Loaded query={query}>
        {({ forecast, asked }) => (
          <>
            <Extent forecast={forecast} />
            {obstacle && (
              <Alert icon status="danger" title={obstacle.message} description={obstacle.hint} />
            )}
            {asked.variables.length > 0 && (
              <Section title="Inputs that the new version needs" lead={lead}>
                <InputsForm {...form} blueprint={asked} scope={{ environment }} />
              </Section>
            )}
          </>
        )}
      </Loaded>
      <Checkbox isSelected={replaces} onChange={setReplaces}>
        Allow plans that replace objects
      </Checkbox>
      <Text as="p" color="secondary">
        Nothing changes until you have seen the plans and confirmed them. The rollout stops at its
        first failure, and goes on if you close the page.
      </Text>
    </FormDialog>
  );
}
