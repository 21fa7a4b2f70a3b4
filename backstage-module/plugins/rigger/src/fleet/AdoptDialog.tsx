import { useState } from 'react';
import { useNavigate } from 'react-router-dom';
import { Text } from '@backstage/ui';
import { makeStyles } from '@material-ui/core/styles';
import type { Choices, Discovery } from '@rigger/backstage-plugin-common';
import { useExport } from '../data/useExport';
import { useQuery } from '../data/useQuery';
import { InputsForm } from '../inputs/InputsForm';
import { SelectAt, TextAt } from '../parts/AtField';
import { ErrorAlert } from '../parts/ErrorAlert';
import { FormDialog } from '../parts/FormDialog';
import { Loaded } from '../parts/Loaded';
import { OwnerSelect } from '../parts/OwnerSelect';
import { Section } from '../parts/Section';
import { useRunHref } from '../routes';
import { GeneratedCode } from './GeneratedCode';

// No environment can have this name.
const NONE = '(none)';

const useStyles = makeStyles({
  readOnly: {
    border: 0,
    margin: 0,
    padding: 0,
    minWidth: 0,
    '& button': { display: 'none' },
    '& input, & textarea, & select': {
      minHeight: 0,
      padding: 0,
      border: 0,
      background: 'none',
      appearance: 'none',
      opacity: 1,
    },
  },
});

/** The places that use the object's account. */
function placesIn({ environments = [], environment_required }: Choices) {
  const named = environments.map(({ name, reviewed }) => ({
    id: name,
    label: reviewed ? `${name} (every change is reviewed)` : name,
  }));
  return environment_required ? named : [{ id: NONE, label: 'No environment' }, ...named];
}

/** The inputs that describe the object. An adoption takes it as it is, so they cannot be edited. */
function FoundInputs({ found }: { found: Discovery }) {
  const classes = useStyles();
  const { blueprint: name, inputs = {} } = found;
  const query = useQuery(rigger => rigger.getBlueprint(name), [name]);
  return (
    <Section title="Inputs" lead="As the last scan saw them. Edit them once it is adopted.">
      <Loaded query={query}>
        {blueprint => (
          <fieldset disabled className={classes.readOnly}>
            <InputsForm
              blueprint={blueprint}
              scope={{}}
              loaded={{ inputs }}
              only={blueprint.variables.map(v => v.name).filter(v => Object.hasOwn(inputs, v))}
              draft={{}}
              onChange={() => {}}
            />
          </fieldset>
        )}
      </Loaded>
    </Section>
  );
}

/** Takes one object under management, then opens the run that imports it. */
export function AdoptDialog({ found, onClose }: { found: Discovery; onClose: () => void }) {
  const { cloud_id, region, blueprint, type, account_id: account } = found;
  const navigate = useNavigate();
  const runHref = useRunHref();
  const [name, setName] = useState(found.name);
  const [owner, setOwner] = useState<string>();
  const [chosen, setChosen] = useState<string>();
  const [ttl, setTtl] = useState('');
  const [leaveOut, setLeaveOut] = useState<string[]>([]);
  const code = useExport(found, leaveOut);

  const filter = { owner, account, region, blueprint };
  const choices = useQuery(rigger => rigger.getChoices(filter), [filter]);
  const places = choices.value ? placesIn(choices.value) : [];
  // An environment never changes, so among several none is chosen unasked.
  const obvious = places.length === 1 || places[0]?.id === NONE ? places[0].id : undefined;
  const place = places.find(({ id }) => id === chosen)?.id ?? obvious;
  const environment = place === NONE ? undefined : place;
  const longest = useQuery(
    rigger => rigger.getChoices({ owner, environment }),
    [owner, environment],
  ).value?.max_ttl;

  return (
    <FormDialog
      title={`Adopt ${cloud_id}`}
      submitLabel="Adopt"
      width={760}
      ready={!!owner && !!name && !!place && (!type || !!code.value?.files)}
      onSubmit={async rigger => {
        const how = type ? { type, export: code.value?.id } : { blueprint };
        const where = { owner, environment, region, ttl: longest && ttl };
        const { run } = await rigger.submit({ action: 'adopt', name, cloud_id, ...where, ...how });
        navigate(runHref(run.id));
      }}
      onClose={onClose}
    >
      <Text as="p">
        Rigger imports it and gives it a repository and an entity. In the cloud only Rigger's own
        tags change.
      </Text>
      <TextAt name="name" label="Name" value={name} onChange={setName} />
      <OwnerSelect label="Owner" value={owner} onChange={setOwner} />
      {owner && places.some(({ id }) => id !== NONE) && (
        <SelectAt
          name="environment"

          label="Environment"
          description={`Those that use the account ${account}. It cannot be changed later.`}
          value={place}
          onChange={setChosen}
          options={places}
        />
      )}
      <ErrorAlert error={choices.error} onRetry={choices.reload} />
      {owner && longest && (
        <TextAt
          name="ttl"

          label="Destroy after"
          description={`Every resource here must expire, within ${longest}. Rigger then destroys the object.`}
          value={ttl}
          onChange={setTtl}
        />
      )}
      {type && <GeneratedCode query={code} leaveOut={leaveOut} onChange={setLeaveOut} />}
      {!type && found.inputs && <FoundInputs found={found} />}
    </FormDialog>
  );
}
