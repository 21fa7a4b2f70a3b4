import { useState } from 'react';
import { Alert, Checkbox, CheckboxGroup, Text } from '@backstage/ui';
import type { Export } from '@rigger/backstage-plugin-common';
import type { Query } from '../data/useQuery';
import { Aside } from '../parts/PagedTable';
import { ErrorAlert } from '../parts/ErrorAlert';
import { count } from '../text/names';
import { Unlisted } from './Unlisted';

type Part = NonNullable<Export['objects']>[number];

interface GeneratedCodeProps {
  query: Query<Export>;
  leaveOut: string[];
  onChange: (leaveOut: string[]) => void;
}

const codeStyle = {
  margin: 0,
  padding: 12,
  maxHeight: 320,
  overflow: 'auto',
  borderRadius: 4,
  border: '1px solid var(--bui-border-2)',
  font: 'var(--bui-font-size-2)/1.5 var(--bui-font-monospace)',
} as const;

/** The module that an adoption would get, and the choice of the parts in it. */
export function GeneratedCode({ query, leaveOut, onChange }: GeneratedCodeProps) {
  const written = query.value;
  // The first answer has every part with its address, and later ones only some.
  const [objects, setObjects] = useState<Part[]>();
  if (!objects && written?.objects) setObjects(written.objects);
  const [whole, ...parts] = objects ?? [];
  // A bucket's settings have the bucket's id, so their type tells them apart.
  const keyOf = (part: Part) => (part.cloud_id === whole.cloud_id ? part.type : part.cloud_id);
  const offered = parts.filter(part => part.address);
  const outside = parts.filter(part => !part.address);
  const taken = count(written?.objects?.filter(object => object.address).length ?? 0, 'object');

  /** A part comes along unless it is left out, or what it belongs to is. */
  function isIn(part: Part): boolean {
    if (leaveOut.includes(keyOf(part))) return false;
    if (part.part_of === whole.cloud_id) return true;
    const parent = parts.find(other => other !== part && other.cloud_id === part.part_of);
    return !parent || isIn(parent);
  }
  const choose = (keys: string[]) =>
    onChange([
      ...leaveOut.filter(key => !keys.includes(key)),
      ...offered.filter(part => isIn(part) && !keys.includes(keyOf(part))).map(keyOf),
    ]);

  return (
    <>
      {offered.length > 0 && (
        <CheckboxGroup
          label="Parts to bring along"
          value={offered.filter(isIn).map(keyOf)}
          onChange={choose}
        >
          {offered.map(part => (
            <Checkbox
              key={part.address}
              value={keyOf(part)}
              isDisabled={!isIn(part) && !leaveOut.includes(keyOf(part))}
            >
              {part.address}
            </Checkbox>
          ))}
        </CheckboxGroup>
      )}
      {outside.length > 0 && (
        <div>
          {outside.map(({ type, cloud_id, skipped }) => (
            <Aside key={`${type} ${cloud_id}`}>
              Stays outside: {type} {cloud_id}. {skipped}
            </Aside>
          ))}
        </div>
      )}
      <Unlisted gaps={written?.unlisted} />
      <ErrorAlert error={query.error} onRetry={query.reload} />
      {written?.error && (
        <Alert
          role="alert"
          icon
          status="danger"
          title={written.error.message}
          description={written.error.hint}
        />
      )}
      {!written?.error && !query.error && (
        <Text role="status" aria-label="Code" weight="bold">
          {written ? `main.tf, with ${taken}` : 'Reading the cloud and writing the code…'}
        </Text>
      )}
      {written?.files && (
        // eslint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- The keyboard must be able to scroll it.
        <pre role="region" aria-label="Generated code" tabIndex={0} style={codeStyle}>
          {written.files['main.tf']}
        </pre>
      )}
    </>
  );
}
