import { useState, type ReactNode } from 'react';
import { Button, Flex, Text } from '@backstage/ui';
import {
  ownValue,
  titleOf,
  withoutAnswers,
  type BlueprintInfo,
  type RiggerClient,
  type Variable,
} from '@rigger/backstage-plugin-common';
import { useBlueprint } from '../data/useBlueprint';
import { InputsForm } from '../inputs/InputsForm';
import { Reloaded } from '../inputs/Outdated';
import { useDraft } from '../inputs/useDraft';
import { SelectAt, TextAt } from '../parts/AtField';
import { Loaded } from '../parts/Loaded';
import { Section } from '../parts/Section';
import { DraftDialog } from '../resource/dialogs/DraftDialog';
import { Dropped } from '../resource/dialogs/Dropped';
import { carriedTo, renamedFor } from '../resource/versionNews';
import { StackForecast } from '../stack/StackForecast';
import { inputOf, siblingName } from './differences';
import { asPromotion, inherited, suggestedPath, withSecrets, type Offer } from './promotion';

const COLUMN = { flex: '1 1 200px', minWidth: 0 };

interface Props extends Offer {
  onChange: () => void;
  onClose: () => void;
}

/** Shows what the sibling will have, takes what is to differ there, and previews the promotion. */
export function PromoteDialog({ onChange, onClose, ...opened }: Props) {
  const [offer, setOffer] = useState<Offer>(opened);
  const { source, target, promotion } = offer;
  const { environment, regions = [] } = promotion;
  const [name, setName] = useState(target?.name ?? siblingName(source, environment));
  const [region, setRegion] = useState(
    regions.includes(source.region) ? source.region : regions[0],
  );
  const [typedPath, setPath] = useState<string>();
  const path = typedPath ?? suggestedPath(offer);
  const [released, setReleased] = useState<string[]>([]);
  const query = useBlueprint(source, target?.blueprint_digest);
  const carried = (sibling: Offer['target']) => sibling && renamedFor(query.value, sibling);
  const ownOf = (sibling: Offer['target']) =>
    (carried(sibling)?.overrides ?? []).filter(input => !released.includes(input));
  const own = ownOf(target);
  const blueprint = query.value && withSecrets(query.value, source);
  const { form, changes, check, reloaded, rebase } = useDraft(
    blueprint,
    inherited({ ...offer, target: carried(target) }, own, blueprint?.variables),
  );

  const fallback = blueprint?.delivers ? `${environment}/${name.trim().toLowerCase()}` : 'nowhere';
  const moved = path !== (target?.deliver?.vault_path ?? '');
  const request = {
    action: 'promote',
    name,
    from: source.name,
    environment,
    region,
    deliver: moved ? { vault_path: path } : undefined,
    ...asPromotion(changes, released),
    if_revision: target?.revision ?? 0,
    if_from_revision: source.revision,
  };

  async function loadPresent(rigger: RiggerClient) {
    const [from, to, { items }] = await Promise.all([
      rigger.getResource(source.id),
      rigger.findResource(name.trim().toLowerCase()),
      rigger.listPromotions(source.id),
    ]);
    const offered = items.find(
      item => item.environment === environment && item.target === to?.name,
    );
    if (!offered) {
      throw new Error(
        `${source.name} can no longer be promoted to ${name}. Choose another name, or cancel.`,
      );
    }
    const present = { source: from, target: to, promotion: offered };
    rebase(inherited({ ...present, target: carried(to) }, ownOf(to), blueprint?.variables));
    setOffer(present);
    if (to) setRegion(to.region);
  }

  function release(input: string) {
    setReleased([...released, input]);
    form.onChange(withoutAnswers(form.draft, [input]));
  }

  function noteOn(variable: Variable): ReactNode {
    const input = variable.name;
    const there = `In ${source.name}: ${inputOf(source, variable)}.`;
    const touched = Object.hasOwn(form.draft, input);
    if (variable.sensitive) {
      return source.sensitive_inputs?.includes(input) && `That of ${source.name} is not copied.`;
    }
    if (ownValue(source.references, input)) return there;
    if (own.includes(input)) {
      const label = `Follow ${source.name} in ${titleOf(variable)}`;
      return (
        <Flex gap="2" align="center" style={{ flexWrap: 'wrap' }}>
          Its own value. {there}
          <Button
            size="small"
            variant="secondary"
            aria-label={label}
            onPress={() => release(input)}
          >
            Follow {source.name}
          </Button>
        </Flex>
      );
    }
    if (touched || ownValue(promotion.references, input)) return there;
    const pointsAtSource = variable.pick && ownValue(source.inputs, input) !== undefined;
    return pointsAtSource && `Copied from ${source.name}. Check that it belongs in ${environment}.`;
  }

  function inputs(version: BlueprintInfo) {
    const notes = Object.fromEntries(version.variables.map(v => [v.name, noteOn(v)]));
    const scope = { name, owner: (target ?? source).owner, environment, region };
    const lead = `They start as ${source.name} last applied them. What you change here stays in later promotions.`;
    return (
      <>
        {target && <Dropped loaded={carriedTo(version, target)} to={version} />}
        {version.variables.length > 0 && (
          <Section title={`Inputs in ${environment}`} lead={lead}>
            <InputsForm {...form} blueprint={version} scope={scope} notes={notes} />
          </Section>
        )}
      </>
    );
  }

  return (
    <DraftDialog
      title={`Promote ${source.name} to ${target?.name ?? environment}`}
      request={request}
      ready={!!blueprint && !!name.trim()}
      check={check}
      onOutdated={loadPresent}
      onChange={onChange}
      onClose={onClose}
    >
      <Reloaded {...reloaded} />
      {target && target.blueprint_digest !== source.blueprint_digest && (
        <Text as="p">
          {target.name} moves to the version of {source.blueprint} that {source.name} is on.
        </Text>
      )}
      {!target && (
        <Flex gap="4" style={{ flexWrap: 'wrap' }}>
          <div style={COLUMN}>
            <TextAt name="name" label="Name" value={name} onChange={setName} />
          </div>
          <div style={COLUMN}>
            <SelectAt
              name="region"

              label="Region"
              value={region}
              onChange={setRegion}
              options={regions.map(id => ({ id, label: id }))}
            />
          </div>
        </Flex>
      )}
      <TextAt
        name="deliver"

        label="Secret in Vault"
        description={`Where its outputs are kept, in the owner's folder, such as ${environment}/orders/database. Empty for ${fallback}.`}
        value={path}
        onChange={setPath}
      />
      <Loaded query={{ ...query, value: blueprint }}>{inputs}</Loaded>
      {source.members && <StackForecast request={request} />}
    </DraftDialog>
  );
}
