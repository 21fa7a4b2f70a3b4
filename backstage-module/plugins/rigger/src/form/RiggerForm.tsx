import { useTemplateSecrets } from '@backstage/plugin-scaffolder-react';
import { Button } from '@backstage/ui';
import LinearProgress from '@material-ui/core/LinearProgress';
import { makeStyles, ThemeProvider, useTheme } from '@material-ui/core/styles';
import Typography from '@material-ui/core/Typography';
import { isBlank, isSame } from '@rigger/backstage-plugin-common';
import { Fragment, useEffect, useMemo, type ReactNode } from 'react';
import { useDebounced } from '../data/useDebounced';
import { useQuery } from '../data/useQuery';
import { UNCHECKED_NAME } from '../fields/nameVerdict';
import { Outdated, Reloaded } from '../inputs/Outdated';
import { EntityNote } from '../service/EntityNote';
import { InputsSection } from './InputsSection';
import {
  destroys,
  formFrom,
  inputOf,
  isAsked,
  isFixed,
  nameOf,
  textOf,
  type Field,
  type Mapping,
} from './mapping';
import { fieldNote, nameNote } from './notes';
import { lostSecrets, place } from './objections';
import { outlookOf, type Outlook } from './outlook';
import { Row, type PageProps } from './Row';
import { inWords, summaryOf } from './summary';
import { useHeldSubmit } from './useHeldSubmit';
import { INPUTS, useInputs } from './useInputs';
import { useLoadedAnswers } from './useLoadedAnswers';

/** An objection can lapse by itself, as when a run ends. */
const RECHECK_MS = 5_000;

const useStyles = makeStyles(theme => ({
  page: {
    display: 'grid',
    gridTemplateColumns: 'repeat(auto-fill, minmax(min(260px, 100%), 1fr))',
    gap: theme.spacing(2, 3),
    marginBottom: theme.spacing(2),
  },
  notice: { '&:not(:empty)': { marginBottom: theme.spacing(3) } },
  whole: { gridColumn: '1 / -1', minWidth: 0 },
  heading: { gridColumn: '1 / -1', margin: theme.spacing(1, 0, -0.5) },
}));

/** Backstage outlines its pickers and underlines its other fields. Here all are outlined. */
function useOutlinedTheme() {
  const theme = useTheme();
  return useMemo(() => {
    const MuiTextField = { variant: 'outlined', size: 'small' };
    return { ...theme, props: { ...theme.props, MuiTextField } };
  }, [theme]);
}

interface Options {
  blueprint?: string;
  /** For each parameter, its place in the request. */
  fields?: Record<string, string>;
  /** A heading to put above a parameter. */
  headings?: Record<string, string>;
  /** The titles of the pages after the first. */
  pages?: string[];
  /** In a form of several pages: every parameter, since a page has the schema of its own alone. */
  described?: Record<string, Pick<Field, 'page' | 'title' | 'type' | 'secret'>>;
}

function mappingOf({ schema, uiSchema }: PageProps, options: Options): Mapping {
  const fields = Object.entries(options.fields ?? {}).flatMap<Field>(([parameter, path]) => {
    const own = schema.properties?.[parameter];
    const described = options.described?.[parameter];
    if (described) return { parameter, path, ...described };
    if (typeof own !== 'object') return [];
    const secret = uiSchema[parameter]?.['ui:field'] === 'Secret';
    const title = own.title ?? parameter;
    return { parameter, path, title, type: own.type, default: own.default, secret };
  });
  return { blueprint: options.blueprint, fields };
}

/**
 * A whole page of a template's form. It loads an existing resource, shows Rigger's objections at
 * their fields, and leaves a summary for the last page.
 */
export function RiggerForm(page: PageProps) {
  const { formData: answers = {}, schema, uiSchema, onChange } = page;
  const options = (uiSchema['ui:options'] ?? {}) as Options;
  const mapping = mappingOf(page, options);
  const { resource, answer, ...loading } = useLoadedAnswers(mapping, answers, onChange);
  const submit = useHeldSubmit();

  const classes = useStyles();
  const outlined = useOutlinedTheme();
  const inputs = useInputs(page, { mapping, pages: options.pages, resource, answer });
  const { secrets, setSecrets } = useTemplateSecrets();
  const settled = loading.settled && inputs.settled;

  const form = formFrom(mapping, answers, secrets, [inputs.exact.open, inputs.exact.secret]);
  const question = settled && nameOf(answers) ? JSON.stringify(form) : '';
  const asked = useDebounced(question);
  const query = useQuery<Outlook>(
    async rigger => (asked ? outlookOf(rigger, JSON.parse(asked)) : { objections: [] }),
    [asked, submit.attempts],
    ({ objections }) => (objections.length ? RECHECK_MS : undefined),
  );
  const answered = settled && asked === question && Boolean(query.value ?? query.error);
  const outlook = answered ? query.value : undefined;

  const shown = Object.keys(schema.properties ?? {}).filter(
    parameter => uiSchema[parameter]?.['ui:widget'] !== 'hidden',
  );
  const here =
    inputs.page ?? mapping.fields.find(({ parameter }) => shown.includes(parameter))?.page ?? 0;
  const lost = lostSecrets(mapping, answers, secrets);
  const all = [...place(outlook?.objections ?? [], mapping, answers, inputs), ...lost];
  const overtaken = loading.overtaken && !destroys(answers);
  const outdated =
    outlook?.outdated ??
    (overtaken && `${resource?.name} has changed since its values were loaded.`);
  // What is wrong on a later page must not keep anybody from getting there.
  const objections = all.filter(objection => objection.page <= here);
  const earlier = objections.filter(objection => objection.page < here);
  const unfinished =
    inputs.stranded || inputs.problems.some(({ input }) => inputs.pageOf(input) === here);

  useEffect(() => {
    if (!submit.held || !answered) return;
    const free = Boolean(outlook?.forecast && !outlook.forecast.current);
    const reviewed = {
      ...answers,
      rigger_loaded: answers.rigger_loaded?.id ? answers.rigger_loaded : { free },
      rigger_summary: summaryOf(mapping, answers, inputs.changes, outlook),
      ...(inputs.used && { [INPUTS]: inputs.exact.open }),
    };
    if (objections.length > 0 || unfinished || outdated) {
      submit.drop();
      submit.anchor.current
        ?.querySelector<HTMLElement>('[data-refused] :is(input, textarea, select, button)')
        ?.focus();
    } else if (inputs.used && secrets[INPUTS] !== inputs.exact.secret) {
      setSecrets({ [INPUTS]: inputs.exact.secret });
    } else if (isSame(reviewed, answers)) {
      submit.release();
    } else {
      onChange(reviewed);
    }
  });

  function heading(parameter: string) {
    const text = !destroys(answers) && options.headings?.[parameter];
    if (!text) return null;
    return (
      <Typography variant="h6" component="h3" className={classes.heading}>
        {text}
      </Typography>
    );
  }

  function inputsRow() {
    if (inputs.known && inputs.here.length === 0) return null;
    return (
      <Fragment key={INPUTS}>
        {heading(INPUTS)}
        <div className={classes.whole}>
          <InputsSection
            inputs={inputs}
            answers={answers}
            resource={resource}
            refusals={objections}
            showProblems={submit.attempts > 0}
          />
        </div>
      </Fragment>
    );
  }

  /** What is said under a field, besides objections. */
  function noteOn(parameter: string, field: Field | undefined, refused: boolean): ReactNode {
    if (parameter === 'name' && question && answered && !refused) {
      return outlook ? nameNote(answers, resource) : UNCHECKED_NAME;
    }
    if (!field) return undefined;
    if (lost.some(secret => secret.parameter === parameter)) {
      const kept = resource?.sensitive_inputs?.includes(inputOf(field) ?? '');
      return (
        <Button size="small" variant="secondary" onPress={() => answer(parameter, undefined)}>
          {kept ? `Keep the present ${field.title}` : `Go on without a new ${field.title}`}
        </Button>
      );
    }
    const note = resource && fieldNote(field, answers, resource);
    const typed = textOf(answers[parameter]);
    if (!typed || (field.path !== 'component' && field.path !== 'system')) return note;
    return (
      <>
        {note} <EntityNote kind={field.path} typed={typed} owner={textOf(answers.owner)} />
      </>
    );
  }

  function row(parameter: string) {
    if (parameter === INPUTS) return inputsRow();
    const field = mapping.fields.find(candidate => candidate.parameter === parameter);
    if (field && !isAsked(mapping, field, answers)) return null;
    const value = answers[parameter];
    if (field?.path === 'environment' && resource && !resource.environment) return null;
    if (isBlank(value) && inputs.lacks(field && inputOf(field))) return null;
    // Nobody is told off for a field that they have not come to yet.
    const due = submit.attempts > 0 || !isBlank(value) || resource;
    const said = objections.filter(objection => due && objection.parameter === parameter);
    const fixed = field && resource && isFixed(field, answers, resource);
    const why = field?.path === 'owner' ? 'Its present owner.' : 'Fixed: it cannot be changed.';
    const needed = !destroys(answers) && ['owner', 'region'].includes(field?.path ?? '');
    return (
      <Fragment key={parameter}>
        {heading(parameter)}
        <Row
          page={page}
          parameter={parameter}
          path={field?.path}
          subject={{ blueprint: mapping.blueprint, version: resource?.blueprint_digest }}
          required={needed || Boolean(schema.required?.includes(parameter))}
          fixed={fixed ? { text: inWords(field, value), why } : undefined}
          note={noteOn(parameter, field, said.length > 0)}
          objections={said.map(objection => objection.message)}
          onChange={given => answer(parameter, given)}
        />
      </Fragment>
    );
  }

  const rows = shown.map(row);
  return (
    <div ref={submit.anchor}>
      <div className={classes.notice}>
        {outdated ? (
          <Outdated message={outdated} onLoad={loading.loadPresent} />
        ) : (
          <Reloaded reload={loading.reload} variables={inputs.blueprint?.variables} />
        )}
      </div>
      {earlier.map(({ message }) => (
        <Typography key={message} color="error" role="alert" paragraph>
          On an earlier page: {message}
        </Typography>
      ))}
      {rows.some(Boolean) ? (
        <ThemeProvider theme={outlined}>
          <div className={classes.page}>{rows}</div>
        </ThemeProvider>
      ) : (
        <Typography paragraph>
          {destroys(answers)
            ? 'A destroy needs nothing here.'
            : 'This version asks for nothing here.'}
        </Typography>
      )}
      {submit.held && <LinearProgress aria-label="Checking with Rigger" />}
    </div>
  );
}
