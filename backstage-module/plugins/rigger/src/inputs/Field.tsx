import { useContext, useId, useLayoutEffect, useRef } from 'react';
import { Button } from '@backstage/ui';
import { RiAddLine, RiPencilLine } from '@remixicon/react';
import {
  hasParts,
  opened,
  partsOf,
  present,
  titleOf,
  withNewPart,
  type Entry,
  type Part,
} from '@rigger/backstage-plugin-common';
import { TextBox } from './controls';
import { InputContext, type FieldProps } from './props';
import { FieldTools } from './FieldTools';
import { useStyles } from './styles';
import { blankInWords, TextField } from './TextField';

/** The field for a value of any Terraform type. */
export function Field(field: FieldProps) {
  const { shape, entry, optional } = field;
  if (!hasParts(shape) || entry.is === 'text') return <TextField {...field} />;
  return <PartsField {...field} entry={optional ? entry : present(shape, entry)} />;
}

/** A list, a set, a tuple, a map or an object. While it is unset it takes one line. */
function PartsField(field: FieldProps) {
  const { label, shape, entry, fallback, lead, faults, onChange } = field;
  const classes = useStyles();
  const parts = partsOf(shape, entry);
  const set = ['items', 'pairs', 'attributes'].includes(entry.is);
  const grows = shape.kind !== 'object' && shape.kind !== 'tuple';

  // The keyboard follows a press of the button to what it made.
  const body = useRef<HTMLDivElement>(null);
  const pressed = useRef(false);
  useLayoutEffect(() => {
    if (!pressed.current) return;
    pressed.current = false;
    const made = grows ? body.current?.lastElementChild : body.current;
    made?.querySelector<HTMLElement>('input, textarea, select, button')?.focus();
  }, [entry, grows]);

  function press() {
    const whole = set ? entry : opened(shape, fallback);
    pressed.current = true;
    onChange(grows ? withNewPart(shape, whole) : whole);
  }

  let state = blankInWords(field) || 'Not set';
  if (set) state = grows && parts.length === 0 ? `Empty ${shape.kind}` : '';
  const bar = (
    <div className={classes.bar}>
      {lead}
      {state && <span className={classes.state}>{state}</span>}
      {(grows || !set) && (
        <div className={classes.button}>
          <Button
            aria-label={grows ? `Add to ${label}` : `Set ${label}`}
            variant="secondary"
            iconStart={grows ? <RiAddLine /> : <RiPencilLine />}
            onPress={press}
          >
            {grows ? 'Add' : 'Set'}
          </Button>
        </div>
      )}
      <FieldTools {...field} />
    </div>
  );
  const fields = parts.length > 0 && (
    <div ref={body} className={grows ? classes.stack : classes.attributes}>
      {parts.map((part, at) => (
        <PartField key={at} whole={field} part={part} at={at} />
      ))}
    </div>
  );
  // A key or a number heads its fields. Otherwise Add follows a list, and the menu is beside an object.
  const beside = !lead && set && !grows;
  return (
    <div
      role="group"
      id={field.id}
      aria-label={label}
      aria-describedby={field.describedBy}
      className={lead || beside ? `${classes.stack} ${classes.card}` : classes.stack}
    >
      {lead && bar}
      <div className={beside ? classes.line : classes.stack}>
        {fields}
        {!lead && bar}
      </div>
      {faults
        .filter(({ path }) => path.length === 0)
        .map(({ message }) => (
          <p key={message} className={classes.fault}>
            {message}
          </p>
        ))}
    </div>
  );
}

function PartField({ whole, part, at }: { whole: FieldProps; part: Part; at: number }) {
  const classes = useStyles();
  const { masked } = useContext(InputContext);
  const id = useId();
  const { shape, name, rename, remove } = part;
  const title = whole.shape.kind === 'object' ? titleOf({ name }) : `${at + 1}`;
  const field: FieldProps = {
    label: `${whole.label} ${rename && !hasParts(shape) ? `value ${title}` : title}`,
    id,
    shape,
    entry: part.entry,
    optional: part.optional,
    fallback: part.fallback,
    nested: true,
    faults: whole.faults
      .filter(({ path }) => path[0] === at)
      .map(fault => ({ ...fault, path: fault.path.slice(1) })),
    onChange: (entry: Entry) => whole.onChange(part.set(entry)),
    onRemove: remove && (() => whole.onChange(remove())),
  };

  if (rename) {
    const key = (
      <TextBox
        marks={{ 'aria-label': `${whole.label} key ${title}` }}
        text={name}
        placeholder="Key"
        masked={masked}
        onChange={typed => whole.onChange(rename(typed))}
      />
    );
    return <Field {...field} lead={key} />;
  }
  if (remove) {
    const number = hasParts(shape) && part.entry.is !== 'text' && (
      <span className={classes.state}>Item {title}</span>
    );
    return <Field {...field} lead={number} />;
  }
  const wide = hasParts(shape) || shape.kind === 'any';
  return (
    <div className={wide ? `${classes.stack} ${classes.wide}` : classes.stack}>
      <label htmlFor={id} className={classes.quiet}>
        {whole.shape.kind === 'tuple' ? `Item ${title}` : title}
        {!part.optional && ' *'}
      </label>
      <Field {...field} />
    </div>
  );
}
