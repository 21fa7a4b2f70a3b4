import { useState } from 'react';
import { useNavigate } from 'react-router-dom';
import { useApi } from '@backstage/core-plugin-api';
import { Text } from '@backstage/ui';
import {
  isRetired,
  ownValue,
  type Caller,
  type Request,
  type Resource,
  type Snapshot,
} from '@rigger/backstage-plugin-common';
import { riggerApiRef } from '../../api';
import { useQuery } from '../../data/useQuery';
import { InputsForm } from '../../inputs/InputsForm';
import { useDraft } from '../../inputs/useDraft';
import { SelectAt, TextAt } from '../../parts/AtField';
import { Loaded } from '../../parts/Loaded';
import { Section } from '../../parts/Section';
import { useRunHref } from '../../routes';
import { shortRef } from '../../text/names';
import { DraftDialog } from './DraftDialog';

interface Props {
  source: Resource;
  snapshot: Snapshot;
  /** The request for a resource like the source, and its input that takes the snapshot. */
  like: Request;
  input: string;
  onClose: () => void;
}

/** The owners that someone outside the source's owner can restore it for. Anyone else has none. */
function otherOwners(source: Resource, caller?: Caller): string[] {
  if (!caller || caller.admin) return [];
  const own = [...caller.groups, caller.user];
  return own.includes(source.owner) ? [] : own;
}

/** Makes a new resource from a snapshot, with the inputs that its source had. */
export function RestoreDialog({ source, snapshot, like, input, onClose }: Props) {
  const rigger = useApi(riggerApiRef);
  const navigate = useNavigate();
  const runHref = useRunHref();
  const { environment, region } = source;
  const others = otherOwners(source, useQuery(client => client.getCaller(), []).value);
  const [chosenOwner, setOwner] = useState<string>();
  const owner = chosenOwner ?? others[0] ?? source.owner;
  const foreign = owner !== source.owner;
  const [name, setName] = useState(isRetired(source) ? source.name : `${source.name}-restored`);
  const [path, setPath] = useState(like.deliver?.vault_path ?? '');
  const query = useQuery(client => client.getBlueprint(source.blueprint), [source.blueprint]);
  const { form, changes, check } = useDraft(query.value, like);

  const references = Object.entries({ ...like.references, ...changes.references }).filter(
    ([, reference]) => reference,
  );
  const referred = Object.fromEntries(references);
  const values = Object.entries({ ...like.inputs, ...changes.inputs }).filter(
    ([key, value]) => value !== null && !ownValue(referred, key),
  );
  const request: Request = {
    ...like,
    ...(foreign && { owner, component: '', system: '' }),
    name,
    inputs: { ...Object.fromEntries(values), [input]: snapshot.name },
    references: referred,
    deliver: path ? { vault_path: path } : undefined,
  };

  /** Leads to the new resource's run, if one was begun. */
  async function close() {
    const made = await rigger.findResource(name).catch(() => undefined);
    onClose();
    const run = made?.active_run_id;
    if (run && ownValue(made.inputs, input) === snapshot.name) navigate(runHref(run));
  }

  return (
    <DraftDialog
      title={`Restore ${source.name}`}
      request={request}
      ready={!!query.value && !!name.trim()}
      check={check}
      onChange={() => {}}
      onClose={close}
    >
      <Text as="p" style={{ overflowWrap: 'anywhere' }}>
        A new resource gets the data of {snapshot.name}.
        {!isRetired(source) && ` ${source.name} stays as it is.`}
      </Text>
      <TextAt name="name" label="Name" value={name} onChange={setName} />
      {foreign && (
        <SelectAt
          name="owner"
          label="Owner"
          description={`The snapshot belongs to ${shortRef(source.owner)}, so the restore may wait for its consent.`}
          options={others.map(id => ({ id, label: shortRef(id) }))}
          value={owner}
          onChange={setOwner}
        />
      )}
      <TextAt
        name="deliver"
        label="Secret in Vault"
        description="Where its outputs are kept, in the owner's folder. Empty for nowhere."
        value={path}
        onChange={setPath}
      />
      <Loaded query={query}>
        {blueprint => (
          <Section title="Inputs" lead={`They start as ${source.name} had them, without secrets.`}>
            <InputsForm
              {...form}
              blueprint={blueprint}
              scope={{ name, owner, environment, region }}
              only={blueprint.variables.map(v => v.name).filter(other => other !== input)}
            />
          </Section>
        )}
      </Loaded>
    </DraftDialog>
  );
}
