import { useContext, useId } from 'react';
import {
  defaultInWords,
  hasParts,
  isRecord,
  KEPT,
  readAny,
  typedInto,
  UNSET,
} from '@rigger/backstage-plugin-common';
import { SelectBox, TextBox, type Option } from './controls';
import { InputContext, type FieldProps } from './props';
import { FieldTools } from './FieldTools';
import { useStyles } from './styles';

const TRUTHS: Option[] = [
  ['true', 'true'],
  ['false', 'false'],
];

/** What a field stands for while it shows no value. */
export function blankInWords({ entry, optional, fallback }: FieldProps): string {
  if (entry.is === 'kept') return 'Set, and kept unless you replace it';
  if (entry.is === 'null' && !(optional && fallback === undefined)) return 'null';
  if (entry.is === 'text') return 'Empty text';
  const words = defaultInWords(fallback);
  if (words) return `Default: ${words}`;
  return optional ? 'Not set' : '';
}

/** Says what the eye cannot tell from the text. */
function remarkOn({ shape, entry }: FieldProps): string | undefined {
  if (entry.is !== 'text') return undefined;
  if (shape.kind === 'string') {
    const stray = /^\s|\s$/.test(entry.text) && !entry.text.trim().includes('\n');
    return stray ? 'The space or line break around this is part of the value.' : undefined;
  }
  const { value, broken } = readAny(entry.text);
  if (shape.kind !== 'any' || broken) return undefined;
  if (typeof value === 'string') return 'Read as text.';
  if (Array.isArray(value)) return 'Read as a list.';
  if (isRecord(value)) return 'Read as an object.';
  const literal = value === null || typeof value === 'boolean';
  return `Read as ${literal ? value : 'a number'}. Put it in double quotes to make it text.`;
}

/** A value that is typed or chosen: text, a number, a truth, or JSON. */
export function TextField(field: FieldProps) {
  const { label, shape, entry, optional, nested, faults, onChange } = field;
  const classes = useStyles();
  const input = useContext(InputContext);
  const noteId = useId();
  const text = entry.is === 'text' ? entry.text : undefined;
  const json = shape.kind === 'any' || hasParts(shape);
  const options = shape.kind === 'bool' ? TRUTHS : !json && input.choices;
  const note = faults.map(({ message }) => message).join(' ') || remarkOn(field);
  const marks = {
    id: field.id,
    'aria-label': label,
    'aria-describedby': [note && noteId, field.describedBy].filter(Boolean).join(' ') || undefined,
    'aria-invalid': faults.length > 0 || (input.refused && !nested),
    'aria-required': !optional,
  };
  // Taking back what was typed over a secret must not remove the secret.
  const blank = input.kept && !nested ? KEPT : UNSET;
  const placeholder = input.lost
    ? 'Enter it again'
    : blankInWords(field) || (field.lead ? 'Value' : '');

  return (
    <div className={classes.stack}>
      <div className={classes.line}>
        {field.lead}
        {options ? (
          <SelectBox
            marks={marks}
            chosen={text}
            placeholder={
              blankInWords(text === undefined ? field : { ...field, entry: blank }) || 'Choose'
            }
            options={options}
            onChange={chosen =>
              onChange(chosen === undefined ? blank : { is: 'text', text: chosen })
            }
          />
        ) : (
          <TextBox
            marks={marks}
            text={text ?? ''}
            placeholder={text ? undefined : placeholder}
            lines={shape.kind !== 'number'}
            code={json}
            masked={input.masked}
            suggestions={input.suggestions}
            onChange={typed => onChange(typed ? typedInto(entry, typed) : blank)}
          />
        )}
        <FieldTools {...field} />
      </div>
      {note && (
        <p id={noteId} className={faults.length > 0 ? classes.fault : classes.quiet}>
          {note}
        </p>
      )}
    </div>
  );
}
