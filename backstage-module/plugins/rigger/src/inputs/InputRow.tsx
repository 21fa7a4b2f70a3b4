import { useId, useState, type ReactNode } from 'react';
import { Button } from '@backstage/ui';
import {
  answerOf,
  isSecret,
  shapeOf,
  titleOf,
  typeInWords,
  type Answer,
  type Fault,
  type LoadedInputs,
  type Variable,
} from '@rigger/backstage-plugin-common';
import { useRefusal } from '../parts/AtField';
import type { Option } from './controls';
import { Field } from './Field';
import { InputContext, type Action } from './props';
import { Tools } from './FieldTools';
import { ReferenceField } from './ReferenceField';
import type { InputScope } from './scope';
import { useStyles } from './styles';

/** Something that Rigger holds against a request, and the field that it blames. */
export interface Objection {
  field?: string;
  message: string;
}

/** The input that a field of a request belongs to: `tags` for `inputs.tags["a"]`. */
export function blamedInput(field = ''): string | undefined {
  return /^(?:inputs|references)\.([^.[]+)/.exec(field)?.[1];
}

interface InputRowProps {
  variable: Variable;
  scope: InputScope;
  loaded: LoadedInputs;
  answer: Answer;
  faults: Fault[];
  refusals: string[];
  note?: ReactNode;
  suggestions?: Option[];
  onChange(answer: Answer): void;
}

/** One input: what it is called, its field, and what there is to say of it. */
export function InputRow(props: InputRowProps) {
  const { variable, loaded, answer, faults, note, onChange } = props;
  const { name, required, pick, description } = variable;
  const classes = useStyles();
  const id = useId();
  const [revealed, setRevealed] = useState(false);
  // In a dialog, the refusal comes from the form around the inputs.
  const refusal = useRefusal(field => blamedInput(field) === name);
  const refusals = props.refusals.concat(refusal.message ?? []);

  const label = titleOf(variable);
  const shape = shapeOf(variable);
  const secret = isSecret(variable, loaded);
  const before = answerOf(variable, loaded);
  const refers = answer.reference !== undefined;
  const refer = (reference?: string) => onChange({ entry: answer.entry, reference });

  const actions: Action[] = [];
  if (secret) actions.push([revealed ? 'Hide' : 'Show', () => setRevealed(!revealed)]);
  if (!secret && !pick) actions.push(['Take from another resource', () => refer('')]);
  const choices = variable.choices?.map<Option>(choice => [String(choice), String(choice)]);
  const context = {
    masked: secret && !revealed,
    kept: before.entry.is === 'kept',
    lost: answer.lost,
    refused: refusals.length > 0,
    choices,
    suggestions: props.suggestions,
  };

  return (
    <div
      ref={refusal.anchor}
      className={classes.row}
      data-refused={faults.length + refusals.length > 0 || undefined}
    >
      <div className={classes.caption}>
        <label htmlFor={id} className={classes.title} title={name}>
          {label}
          {required && ' *'}
        </label>
        <p className={classes.quiet}>{secret ? 'secret' : typeInWords(shape)}</p>
      </div>
      <div className={classes.answer}>
        {(pick || refers) && (
          <div className={classes.line}>
            <ReferenceField
              label={label}
              pick={pick}
              scope={props.scope}
              reference={answer.reference}
              standing={before.reference}
              onChange={refer}
            />
            <Tools label={`${label} from`} actions={refers ? [['Give a value', refer]] : []} />
          </div>
        )}
        {!refers && (
          <InputContext.Provider value={context}>
            <Field
              label={label}
              id={id}
              describedBy={`${id}-notes`}
              shape={shape}
              entry={answer.entry}
              optional={!required}
              fallback={variable.default}
              faults={faults}
              actions={actions}
              onChange={entry => onChange({ entry })}
            />
          </InputContext.Provider>
        )}
        <div id={`${id}-notes`}>
          {[...(refers ? faults.map(fault => fault.message) : []), ...refusals].map(message => (
            <p key={message} role="alert" className={classes.fault}>
              {message}
            </p>
          ))}
          {answer.lost && (context.kept || !required) && (
            <Button size="small" variant="secondary" onPress={() => onChange(before)}>
              {context.kept ? `Keep the present ${label}` : `Go on without a new ${label}`}
            </Button>
          )}
          {/* A manifest can make a module's "(Optional)" untrue. */}
          <p className={classes.quiet}>{description.replace(/^\s*\(Optional\)/, '').trim()}</p>
          {note && <div className={classes.quiet}>{note}</div>}
        </div>
      </div>
    </div>
  );
}
