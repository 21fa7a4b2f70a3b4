import type { FieldExtensionComponentProps } from '@backstage/plugin-scaffolder-react';
import Button from '@material-ui/core/Button';
import FormHelperText from '@material-ui/core/FormHelperText';
import { makeStyles } from '@material-ui/core/styles';
import TextField from '@material-ui/core/TextField';
import Typography from '@material-ui/core/Typography';
import type { ComponentProps, ReactNode } from 'react';
import type { FieldProps } from '../fields/form';
import { PickField } from '../fields/PickField';
import { TagsField } from '../fields/TagsField';
import type { Answers } from './mapping';
import { Advice, namesRun } from '../parts/Advice';

export type PageProps = FieldExtensionComponentProps<Answers>;
type Schema = PageProps['schema'];

const useStyles = makeStyles(theme => ({
  row: {
    minWidth: 0,
    overflowWrap: 'anywhere',
    // Backstage's fields bring margins of their own, each another.
    '& [class*=MuiFormControl-margin]': { marginTop: 0, marginBottom: 0 },
    '& [class*=MuiFormHelperText-root]': { marginLeft: 0, marginRight: 0, lineHeight: 1.35 },
  },
  // Disabled text is too faint to read, and these are facts to read.
  fixed: { '& .Mui-disabled, & input, & label, & p': { color: theme.palette.text.secondary } },
}));

interface RowProps {
  page: PageProps;
  parameter: string;
  /** Its place in the request. */
  path?: string;
  /** The blueprint and the version that Rigger's own fields offer choices for. */
  subject: { blueprint?: string; version?: string };
  required: boolean;
  /** Set when the value cannot be changed: the value in words, and why. */
  fixed?: { text: string; why: string };
  note?: ReactNode;
  objections: string[];
  onChange(value: unknown): void;
}

/** One parameter, in the field that the template gives it, with what Rigger has to say beneath. */
export function Row(props: RowProps) {
  const { page, parameter, path, required, fixed, note, onChange } = props;
  // A field shows its errors as plain text, so one that links to a run stands apart.
  const linking = props.objections.filter(namesRun);
  const objections = props.objections.filter(text => !namesRun(text));
  const classes = useStyles();
  const { SchemaField } = page.registry.fields;
  const schema = page.schema.properties?.[parameter] as Schema;
  const value = page.formData?.[parameter];
  const id = `${page.idSchema.$id}_${parameter}`;
  const { 'ui:field': custom, ...ui } = page.uiSchema[parameter] ?? {};
  if (custom?.startsWith('Rigger')) ui['ui:options'] = { ...props.subject, ...ui['ui:options'] };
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
  const plain = !custom && !ui['ui:widget'] && !(schema.items as Schema | undefined)?.enum;
  let input = <SchemaField {...field} />;
  let special: ReactNode;
  if (typeof pick === 'string') {
    special = <PickField field={field as unknown as FieldProps} pick={pick} />;
  } else if (plain && schema.type === 'array' && path?.startsWith('tags')) {
    special = <TagsField id={id} schema={schema} value={value} onChange={onChange} />;
  }
  if (special) {
    input = (
      <>
        {special}
        {objections.length > 0 && <FormHelperText error>{objections.join(' ')}</FormHelperText>}
      </>
    );
  }
  const nested = !special && (schema.type === 'array' || schema.type === 'object');
  const wide = nested || ui['ui:widget'] === 'textarea';
  const clearable =
    schema.type === 'boolean' && schema.default === undefined && value !== undefined;

  return (
    <div
      className={classes.row}
      style={wide ? { gridColumn: '1 / -1' } : undefined}
      data-refused={props.objections.length > 0 || undefined}
    >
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
      {linking.map(text => (
        <FormHelperText key={text} error>
          <Advice text={text} />
        </FormHelperText>
      ))}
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
