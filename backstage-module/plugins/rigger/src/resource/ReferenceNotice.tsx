import { ownValue } from '@rigger/backstage-plugin-common';
import { Notice } from './Notice';
import { preview, type ResourceProps } from './props';

/** Says that an output which the resource refers to has changed or gone since it was applied. */
export function ReferenceNotice(props: ResourceProps) {
  const { references = {}, inputs, active_run_id, denied } = props.resource;
  const { broken_references: broken = [], stale_references: stale = [] } = props.resource;
  const sourcesOf = (names: string[]) => names.map(input => references[input]).join(', ');
  if (active_run_id) return null;

  if (broken.length > 0) {
    const values = Object.fromEntries(broken.map(input => [input, ownValue(inputs, input)]));
    const ended = Object.fromEntries(broken.map(input => [input, '']));
    // The portal cannot read a secret, so it cannot send one back.
    const keepable = !Object.values(values).includes(undefined);
    return (
      <Notice
        status="danger"
        title={`The reference to ${sourcesOf(broken)} is broken.`}
        description={`That output is gone or has become sensitive. Nothing can be applied until you give ${broken.join(', ')} another source or value under Edit inputs, or end the reference.`}
        label={keepable ? 'End it and keep the value' : undefined}
        denied={denied?.apply}
        command={preview(props, { inputs: values, references: ended })}
      />
    );
  }
  if (stale.length === 0) return null;
  return (
    <Notice
      status="warning"
      title={`${sourcesOf(stale)} changed.`}
      description={`Until this is applied, it keeps the old value of ${stale.join(', ')}.`}
      label="Preview the update"
      denied={denied?.apply}
      command={preview(props, {})}
    />
  );
}
