import { useEffect } from 'react';
import { valueInWords } from '@rigger/backstage-plugin-common';
import { useQuery } from '../data/useQuery';
import { shortRef } from '../text/names';
import { SelectBox, TextBox, type Option } from './controls';
import type { InputScope } from './scope';
import { useStyles } from './styles';

interface ReferenceProps {
  label: string;
  /** `BLUEPRINT.OUTPUT`. Without one there is no list, and the reference is typed. */
  pick?: string;
  scope: InputScope;
  reference?: string;
  /** The one that the resource has, which stays a choice wherever it points. */
  standing?: string;
  onChange(reference?: string): void;
}

/** Chooses the output of another resource that an input follows. */
export function ReferenceField(props: ReferenceProps) {
  const { label, pick, scope, reference, standing, onChange } = props;
  const classes = useStyles();
  const { owner, environment, region, name } = scope;
  const { value, error } = useQuery(
    async rigger =>
      pick ? rigger.listReferences({ pick, owner, environment, region, for: name }) : undefined,
    [pick, scope],
  );
  const options = (value?.items ?? []).map<Option>(source => [
    source.reference,
    `From ${source.resource} (${shortRef(source.owner)}): ${valueInWords(source.value)}`,
  ]);

  // A network that was picked for dev must not stay picked when the environment becomes prod.
  const offered = options.some(([candidate]) => candidate === reference);
  const outdated = Boolean(value && reference && reference !== standing && !offered);
  useEffect(() => {
    if (outdated) onChange(undefined);
  });

  const marks = { 'aria-label': `${label} from` };
  if (!pick || error) {
    return (
      <TextBox
        marks={marks}
        text={reference ?? ''}
        placeholder="RESOURCE.OUTPUT"
        code
        onChange={typed => onChange(pick ? typed || undefined : typed)}
      />
    );
  }
  const [blueprint] = pick.split('.');
  if (value && options.length === 0 && !reference) {
    const lack =
      owner && region
        ? `There is no ${blueprint} here to take it from.`
        : `Choose an owner and a region to pick from ${blueprint}.`;
    return <span className={classes.quiet}>{lack}</span>;
  }
  return (
    <SelectBox
      marks={marks}
      chosen={reference || undefined}
      placeholder={`Pick from ${blueprint}, or give the value below`}
      options={options}
      onChange={onChange}
    />
  );
}
