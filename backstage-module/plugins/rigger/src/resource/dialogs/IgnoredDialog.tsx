import { useState } from 'react';
import { Checkbox, CheckboxGroup, Text } from '@backstage/ui';
import { FormDialog } from '../../parts/FormDialog';
import { previewAsShown, type DialogProps } from '../props';

/** Takes attributes off the list of those that Rigger ignores. */
export function IgnoredDialog(props: DialogProps) {
  const ignored = props.resource.ignore ?? [];
  const [chosen, setChosen] = useState<string[]>([]);
  return (
    <FormDialog
      title="Stop ignoring drift"
      submitLabel="Preview"
      ready={chosen.length > 0}
      {...previewAsShown(props, { ignore: ignored.filter(path => !chosen.includes(path)) })}
      onClose={props.onClose}
    >
      <Text as="p">Rigger sets these attributes from the inputs again, and watches them.</Text>
      <CheckboxGroup label="Ignored attributes" value={chosen} onChange={setChosen}>
        {ignored.map(path => (
          <Checkbox key={path} value={path}>
            {path}
          </Checkbox>
        ))}
      </CheckboxGroup>
    </FormDialog>
  );
}
