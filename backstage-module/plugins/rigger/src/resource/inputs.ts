import { RiggerError, type Variable } from '@rigger/backstage-plugin-common';

/** An input's value as it is edited: a string as itself, anything else as JSON. */
export function textOf(value: unknown): string {
  if (value === undefined || value === null) return '';
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** Reads what was typed for a variable. Nothing gives null, which removes the input. */
export function valueOf({ name, type }: Pick<Variable, 'name' | 'type'>, text: string): unknown {
  if (text.trim() === '') return null;
  if (type === 'string') return text;
  try {
    return JSON.parse(type === 'bool' ? text.trim().toLowerCase() : text.trim());
  } catch {
    const detail = `The value of ${name} cannot be read. Write it as JSON, such as ${example(type)}.`;
    throw new RiggerError({
      status: 422,
      code: 'invalid_request',
      field: `inputs.${name}`,
      detail,
    });
  }
}

function example(type: string): string {
  if (type === 'number') return '20';
  if (type === 'bool') return 'true';
  return /^(list|set|tuple)/.test(type) ? '["a", "b"]' : '{"key": "value"}';
}

/** The inputs to send. Only what was edited goes out, so the rest keeps its value. */
export function editedInputs(
  variables: Pick<Variable, 'name' | 'type'>[],
  current: Record<string, unknown>,
  typed: Record<string, string>,
): Record<string, unknown> {
  return Object.fromEntries(
    variables
      .filter(({ name }) => Object.hasOwn(typed, name) && typed[name] !== textOf(current[name]))
      .map(variable => [variable.name, valueOf(variable, typed[variable.name])]),
  );
}

/** Names each input whose value differs between two sets of inputs. */
export function differingInputs(a: Record<string, unknown>, b: Record<string, unknown>): string[] {
  return Object.keys({ ...a, ...b }).filter(name => textOf(a[name]) !== textOf(b[name]));
}
