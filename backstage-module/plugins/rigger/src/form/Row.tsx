import type { FieldExtensionComponentProps } from '@backstage/plugin-scaffolder-react';
import Button from '@material-ui/core/Button';
import FormHelperText from '@material-ui/core/FormHelperText';
import { makeStyles } from '@material-ui/core/styles';
import TextField from '@material-ui/core/TextField';
import Typography from '@material-ui/core/Typography';
import type { ComponentProps, ReactNode } from 'react';
import type { FieldProps } from '../fields/form';
import { PickField } from '../fields/PickField';
import type { Answers } from './mapping';

export type PageProps = FieldExtensionComponentProps<Answers>;
type Schema = PageProps['schema'];

const useStyles = makeStyles(theme => ({
  row: { marginBottom: theme.spacing(2), overflowWrap: 'anywhere' },
  // Disabled text is too faint to read, and these are facts to read.
  fixed: { '& .Mui-disabled, & input, & label, & p': { color: theme.palette.text.secondary } },
}));

interface RowProps {
  page: PageProps;
  parameter: string;
  required: boolean;
  /** Set when the value cannot be changed: the value in words, and why. */
  fixed?: { text: string; why: string };
  note?: ReactNode;
  objections: string[];
  onChange(value: unknown): void;
}

/** One parameter, in the field that the template gives it, with what Rigger has to say beneath. */
export function Row({ page, parameter, required, fixed, note, objections, onChange }: RowProps) {
  const classes = useStyles();
  const { SchemaField } = page.registry.fields;
  const schema = page.schema.properties?.[parameter] as Schema;
  const value = page.formData?.[parameter];
  const id = `${page.idSchema.$id}_${parameter}`;
  const { 'ui:field': custom, ...ui } = page.uiSchema[parameter] ?? {};
  const own = page.errorSchema?.[parameter];
  const errors = objections.length ? { ...own, __errors: objections } : own;

  const field = {
    ...page,
    name: parameter,
    schema,
    // The page judges the name together with the other answers.
    uiSchema: custom && custom !== 'RiggerName' ? { ...ui, 'ui:field': custom } : ui,
    idSchema: { $id: id },
    formData: value,
    errorSchema: errors,
    required,
    // The form would put the default back into a text that was emptied to type another.
    onChange: (given: unknown) =>
      onChange(given ?? (typeof schema.default === 'string' ? '' : given)),
  } as unknown as ComponentProps<typeof SchemaField>;
  const pick = ui['ui:options']?.pick;
  const input =
    typeof pick === 'string' ? (
      <>
        <PickField field={field as unknown as FieldProps} pick={pick} />
        {objections.length > 0 && <FormHelperText error>{objections.join(' ')}</FormHelperText>}
      </>
    ) : (
      <SchemaField {...field} />
    );
  const clearable =
    schema.type === 'boolean' && schema.default === undefined && value !== undefined;

  return (
    <div className={classes.row} data-refused={objections.length > 0 || undefined}>
      {fixed ? (
        <TextField
          id={id}
          className={classes.fixed}
          label={schema.title ?? parameter}
          value={fixed.text}
          helperText={[fixed.why, ...objections].join(' ')}
          disabled
          fullWidth
        />
      ) : (
        input
      )}
      {clearable && (
        <Button size="small" color="primary" onClick={() => onChange(undefined)}>
          Clear {schema.title}
        </Button>
      )}
      <Typography variant="body2" role="status">
        {note}
      </Typography>
    </div>
  );
}
