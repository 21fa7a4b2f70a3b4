import { useState } from 'react';
import { Button } from '@backstage/ui';
import type { BlueprintVersion, Comparison } from '@rigger/backstage-plugin-common';
import { useQuery } from '../data/useQuery';
import { Loaded } from '../parts/Loaded';
import { Aside, Prose } from '../parts/PagedTable';
import { count } from '../text/names';

function Differences({ comparison }: { comparison: Comparison }) {
  const { from, from_label, changes, warnings, private: unread } = comparison;
  if (!from) return <Aside>It is the first version.</Aside>;
  if (!changes?.length) {
    return <Aside>Its inputs, outputs and addresses are those of {from_label}.</Aside>;
  }
  return (
    <>
      <Aside>Compared with {from_label}</Aside>
      {changes.map(({ subject, name, difference, text, resources, referrers }) => (
        <div key={`${subject} ${name} ${difference}`}>
          The {subject} <code>{name}</code> {text}.
          <Aside>
            {count(resources, 'resource')}
            {!!referrers && `, referred to by ${referrers}`}
          </Aside>
        </div>
      ))}
      {!!unread && <Aside>Not counted: {count(unread, 'private resource')}</Aside>}
      {warnings?.map(warning => (
        <div key={warning}>
          <strong>Warning:</strong> {warning}
        </div>
      ))}
    </>
  );
}

function Compared({ version: { blueprint, digest } }: { version: BlueprintVersion }) {
  const query = useQuery(rigger => rigger.compareVersions(blueprint, digest), [blueprint, digest]);
  return <Loaded query={query}>{comparison => <Differences comparison={comparison} />}</Loaded>;
}

/** How a version differs from the one before. Counting reads every resource, so it waits to be asked. */
export function VersionChanges({ version }: { version: BlueprintVersion }) {
  const [open, setOpen] = useState(false);
  return (
    <Prose width={open ? 280 : 0}>
      <Button
        size="small"
        variant="tertiary"
        aria-label={`Changes in ${version.blueprint} ${version.label}`}
        aria-expanded={open}
        onPress={() => setOpen(!open)}
      >
        {open ? 'Hide' : 'Show'}
      </Button>
      {open && <Compared version={version} />}
    </Prose>
  );
}
