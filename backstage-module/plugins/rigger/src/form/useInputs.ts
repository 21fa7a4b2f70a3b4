import { useTemplateSecrets } from '@backstage/plugin-scaffolder-react';
import {
  describeChanges,
  DESTROY_INPUTS,
  exactTexts,
  ownValue,
  problemsOf,
  splitDraft,
  type BlueprintInfo,
  type Draft,
  type Resource,
  type Variable,
} from '@rigger/backstage-plugin-common';
import { useQuery } from '../data/useQuery';
import { draftFor, withDraft } from './drafts';
import { destroys, inputOf, type Mapping } from './mapping';
import type { PageProps } from './Row';

/** What Rigger takes for a request that names no blueprint. */
const DEFAULT_BLUEPRINT = 'aws-ec2';

/** The parameter, and the secret, that hold the inputs as `rigger:request` takes them. */
export const INPUTS = 'rigger_inputs';
/** The parameter, and the secret, that hold them as they were entered. */
export const DRAFT = 'rigger_draft';

interface Setting {
  mapping: Mapping;
  pages?: string[];
  resource?: Resource;
  answer(parameter: string, value: unknown): void;
}

interface InputsOptions {
  /** The title of this page, if it is not the first. */
  page?: string;
  /** The only inputs to show, each with its title. */
  titles?: Record<string, string>;
}

/** The version that a resource is on or, for a new one, the current version. */
function useVersion(name = DEFAULT_BLUEPRINT, resource?: Resource) {
  const current = useQuery(rigger => rigger.getBlueprint(name), [name]);
  const other = resource && current.value?.digest !== resource.blueprint_digest && resource;
  const held = useQuery(
    async rigger =>
      other ? rigger.getBlueprint(other.blueprint, other.blueprint_digest) : undefined,
    [other && other.blueprint_digest],
  );
  const { value, error } = other ? held : current;
  return { version: value, error, older: Boolean(other && current.value) };
}

/** The inputs that the template leaves to Rigger's own fields, on whichever page. */
function askedOf(version: BlueprintInfo, { fields }: Mapping, { titles }: InputsOptions) {
  const left = version.variables.filter(({ name }) => !fields.some(f => inputOf(f) === name));
  if (!titles) return left;
  return Object.keys(titles).flatMap(name =>
    left
      .filter(variable => variable.name === name)
      .map(variable => ({ ...variable, title: ownValue(titles, name) })),
  );
}

export type FormInputs = ReturnType<typeof useInputs>;

/** Keeps the draft of a blueprint's inputs among a template's answers, and its secrets apart. */
export function useInputs(page: PageProps, { mapping, pages = [], resource, answer }: Setting) {
  const { formData: answers = {}, schema, uiSchema } = page;
  const { secrets, setSecrets } = useTemplateSecrets();
  const used = INPUTS in (schema.properties ?? {});
  const options = (uiSchema[INPUTS]?.['ui:options'] ?? {}) as InputsOptions;
  const { version, error, older } = useVersion(mapping.blueprint, resource);

  // A page that comes back into view has its answers before it has their resource again.
  const id = answers.rigger_loaded?.id;
  const blueprint = used && version && id === resource?.id ? version : undefined;
  const variables = (blueprint ? askedOf(blueprint, mapping, options) : []).filter(
    ({ name }) => !destroys(answers) || DESTROY_INPUTS.includes(name),
  );
  const asked = { variables };
  const loaded = resource ?? {};
  const draft = { ...draftFor(answers[DRAFT], id), ...draftFor(secrets[DRAFT], id) };

  // A page that the template lacks is one that only an earlier version had.
  const numberOf = (title = '') =>
    pages.findIndex(p => p.toLowerCase() === title.toLowerCase()) + 1;
  const pageOf = (variable?: Variable) => variable && numberOf(variable.page);
  return {
    settled: !used || Boolean(version ?? error),
    used,
    known: Boolean(blueprint),
    /** Something was entered that cannot be read until Rigger describes the inputs. */
    stranded: used && !blueprint && Object.keys(draft).length > 0,
    error,
    older,
    blueprint: blueprint && { ...blueprint, variables },
    page: used ? numberOf(options.page) : undefined,
    here: variables.filter(v => pageOf(v) === numberOf(options.page)).map(({ name }) => name),
    pageOf: (input?: string) => pageOf(variables.find(({ name }) => name === input)),
    /** Whether the resource's version has no such input. */
    lacks: (input?: string) =>
      Boolean(input && older && version?.variables.every(({ name }) => name !== input)),
    draft,
    problems: problemsOf(asked, loaded, draft),
    changes: describeChanges(asked, loaded, draft),
    exact: exactTexts(asked, loaded, draft),
    onChange(next: Draft) {
      // By the whole version, since a secret stays one while a destroy hides its field.
      const { open, secret } = splitDraft(blueprint ?? asked, loaded, next);
      answer(DRAFT, withDraft(answers[DRAFT], id, open));
      setSecrets({ [DRAFT]: withDraft(secrets[DRAFT], id, secret) });
    },
  };
}
