import { useContext, type ReactNode } from 'react';
import {
  answerOf,
  keepsDigits,
  ownValue,
  problemsOf,
  type BlueprintInfo,
  type Draft,
  type LoadedInputs,
} from '@rigger/backstage-plugin-common';
import { Refusal } from '../parts/AtField';
import { blamedInput, InputRow, type Objection } from './InputRow';
import { useInstanceTypes, type InputScope } from './scope';
import { useStyles } from './styles';

export interface InputsFormProps {
  /** The version that the resource is on, or is going to. */
  blueprint: BlueprintInfo;
  scope: InputScope;
  loaded?: LoadedInputs;
  draft: Draft;
  onChange(draft: Draft): void;
  /** The inputs to show, in this order. All by default. */
  only?: string[];
  /** Also point out what is yet to be filled in. What is wrong is pointed out at once. */
  showProblems?: boolean;
  refusals?: Objection[];
  notes?: Record<string, ReactNode>;
}

/** The inputs of one version of a blueprint, each in a field that its Terraform type decides. */
export function InputsForm(props: InputsFormProps) {
  const { blueprint, scope, loaded = {}, draft, only, refusals = [] } = props;
  const classes = useStyles();
  const { clear } = useContext(Refusal);
  const instanceTypes = useInstanceTypes(blueprint, scope);
  const problems = problemsOf(blueprint, loaded, draft).filter(
    ({ missing }) => props.showProblems || !missing,
  );
  const variables =
    only?.flatMap(name => blueprint.variables.filter(variable => variable.name === name)) ??
    blueprint.variables;

  if (!keepsDigits) {
    return (
      <p role="alert" className={classes.fault}>
        This browser would round long numbers. Update it to edit inputs.
      </p>
    );
  }
  return (
    <div className={classes.form}>
      {variables.map(variable => (
        <InputRow
          key={variable.name}
          variable={variable}
          scope={scope}
          loaded={loaded}
          answer={answerOf(variable, loaded, draft)}
          faults={problems.filter(({ input }) => input === variable.name)}
          refusals={refusals
            .filter(({ field }) => blamedInput(field) === variable.name)
            .map(({ message }) => message)}
          note={ownValue(props.notes, variable.name)}
          suggestions={variable.name === blueprint.instance_type_input ? instanceTypes : undefined}
          onChange={answer => {
            clear?.();
            props.onChange({ ...draft, [variable.name]: answer });
          }}
        />
      ))}
    </div>
  );
}
