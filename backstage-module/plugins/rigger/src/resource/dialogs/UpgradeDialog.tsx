import { useState } from 'react';
import { Text } from '@backstage/ui';
import type { BlueprintInfo } from '@rigger/backstage-plugin-common';
import { useQuery } from '../../data/useQuery';
import { InputsForm } from '../../inputs/InputsForm';
import { Reloaded } from '../../inputs/Outdated';
import { useDraft } from '../../inputs/useDraft';
import { Loaded } from '../../parts/Loaded';
import { Section } from '../../parts/Section';
import { providerMoves } from '../../text/providers';
import type { DialogProps } from '../props';
import { carriedTo, versionNews } from '../versionNews';
import { DraftDialog } from './DraftDialog';
import { Dropped } from './Dropped';

/** Moves the resource to the current version of its blueprint, and to the newest providers that this allows. */
export function UpgradeDialog(props: DialogProps) {
  const [resource, setResource] = useState(props.resource);
  const { name, owner, environment, region, blueprint, blueprint_digest: digest } = resource;
  const query = useQuery(
    async rigger => {
      const { items } = await rigger.listBlueprintVersions(blueprint);
      const held = items.find(version => version.digest === digest);
      const newer = items.find(version => version.current && version !== held);
      if (!newer) return { held };
      const [from, to] = await Promise.all([
        rigger.getBlueprint(blueprint, digest),
        rigger.getBlueprint(blueprint, newer.digest, digest),
      ]);
      return { held, move: { label: newer.label, from, to } };
    },
    [blueprint, digest],
  );
  const moves = providerMoves(resource.providers, resource.newer_providers);
  const loaded = carriedTo(query.value?.move?.to, resource);
  const { form, changes, check, reloaded, rebase } = useDraft(query.value?.move?.to, loaded);

  function inputs(from: BlueprintInfo, to: BlueprintInfo) {
    const news = versionNews(from, to, loaded);
    const alike = to.variables.map(variable => variable.name).filter(input => !news.has(input));
    const scope = { name, owner, environment, region };
    const section = (title: string, only: string[]) =>
      only.length > 0 && (
        <Section title={title}>
          <InputsForm
            {...form}
            blueprint={to}
            scope={scope}
            only={only}
            notes={Object.fromEntries(news)}
          />
        </Section>
      );
    return (
      <>
        <Dropped loaded={loaded} from={from} to={to} />
        {section('New or changed inputs', [...news.keys()])}
        {section('Inputs that stay', alike)}
      </>
    );
  }
  return (
    <DraftDialog
      title={`Upgrade ${name}`}
      request={{ action: 'apply', name, if_revision: resource.revision, upgrade: true, ...changes }}
      ready={!!query.value && (!!query.value.move || moves.length > 0)}
      check={check}
      onOutdated={async rigger => {
        const present = await rigger.getResource(resource.id);
        rebase(carriedTo(query.value?.move?.to, present));
        setResource(present);
      }}
      onChange={props.onChange}
      onClose={props.onClose}
    >
      <Reloaded {...reloaded} />
      <Loaded query={query}>
        {({ held, move }) => (
          <>
            <Text as="p">
              {name} is on version {held?.label} of {blueprint}.{' '}
              {move
                ? `Version ${move.label} is current, and comes with the newest providers that it allows. You see what it changes before anything does.`
                : 'There is no other to move to.'}
            </Text>
            {!move &&
              moves.map(provider => (
                <Text as="p" key={provider}>
                  It moves the provider {provider}.
                </Text>
              ))}
            {move && inputs(move.from, move.to)}
          </>
        )}
      </Loaded>
    </DraftDialog>
  );
}
