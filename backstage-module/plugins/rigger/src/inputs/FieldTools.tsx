import { useContext } from 'react';
import { ButtonIcon, Menu, MenuItem, MenuTrigger } from '@backstage/ui';
import { RiCloseLine, RiMore2Line } from '@remixicon/react';
import {
  defaultInWords,
  emptyOf,
  entryOf,
  hasParts,
  KEPT,
  NULL,
  read,
  sameJson,
  UNSET,
  type Entry,
} from '@rigger/backstage-plugin-common';
import { InputContext, type Action, type FieldProps } from './props';
import { useStyles } from './styles';

const EMPTY: Record<string, string | undefined> = {
  string: 'Set to empty text',
  list: 'Set to an empty list',
  set: 'Set to an empty set',
  map: 'Set to an empty map',
};

/** The values that cannot be typed, by the words for them. */
function alternatives(field: FieldProps, kept?: boolean): [string, Entry][] {
  const { shape, entry, optional, fallback, nested } = field;
  const offered: [string, Entry][] = [];
  if (kept && !nested) offered.push(['Keep the present value', KEPT]);
  if (optional) offered.push([defaultInWords(fallback) ? 'Use the default' : 'Unset', UNSET]);
  const empty = EMPTY[shape.kind];
  if (empty) offered.push([empty, emptyOf(shape)]);
  // To Terraform, an optional attribute that is null is not set.
  if (nested && !optional) offered.push(['Set to null', NULL]);

  if (hasParts(shape)) {
    const { value, faults } = read(shape, entry, true);
    const json = value === undefined ? '' : JSON.stringify(value, null, 2);
    if (entry.is !== 'text' && faults.length === 0) {
      offered.push(['Edit as JSON', { is: 'text', text: json || skeletonOf(field) }]);
    } else if (entry.is === 'text' && faults.length === 0 && entryOf(shape, value).is !== 'text') {
      offered.push(['Edit as fields', entryOf(shape, value)]);
    }
  }
  return offered.filter(([, other]) => !sameJson(other, entry));
}

function skeletonOf({ shape }: FieldProps): string {
  return emptyOf(shape).is === 'items' ? '[]' : '{}';
}

/** A field's menu, and the button that takes it out of its list or map. */
export function FieldTools(field: FieldProps) {
  const { kept } = useContext(InputContext);
  const actions = [
    ...alternatives(field, kept).map<Action>(([words, to]) => [words, () => field.onChange(to)]),
    ...(field.actions ?? []),
  ];
  return <Tools label={field.label} actions={actions} onRemove={field.onRemove} />;
}

/** Without actions the menu's button still takes its room, so that the fields line up. */
export function Tools(field: Pick<FieldProps, 'label' | 'actions' | 'onRemove'>) {
  const { actions = [] } = field;
  const classes = useStyles();
  return (
    <div className={classes.tools}>
      <MenuTrigger>
        <ButtonIcon
          aria-label={`Options for ${field.label}`}
          variant="tertiary"
          icon={<RiMore2Line />}
          style={actions.length > 0 ? undefined : { visibility: 'hidden' }}
        />
        <Menu placement="bottom end">
          {actions.map(([words, act]) => (
            <MenuItem key={words} onAction={() => act()}>
              {words}
            </MenuItem>
          ))}
        </Menu>
      </MenuTrigger>
      {field.onRemove && (
        <ButtonIcon
          aria-label={`Remove ${field.label}`}
          variant="tertiary"
          icon={<RiCloseLine />}
          onPress={field.onRemove}
        />
      )}
    </div>
  );
}
