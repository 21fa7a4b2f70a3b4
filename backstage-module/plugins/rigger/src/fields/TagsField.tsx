import TextField from '@material-ui/core/TextField';
import Autocomplete from '@material-ui/lab/Autocomplete';
import { useMemo } from 'react';

interface TagsFieldProps {
  id: string;
  schema: { title?: string; description?: string };
  value: unknown;
  onChange(tags: string[]): void;
}

/** Words for the catalog. Enter, or leaving the field, takes what was typed, split at its commas. */
export function TagsField({ id, schema, value, onChange }: TagsFieldProps) {
  const split = (tags: string[]) => tags.flatMap(tag => tag.split(',')).map(tag => tag.trim());
  // Autocomplete wipes what is being typed whenever it is given another array.
  const json = JSON.stringify(Array.isArray(value) ? value.filter(Boolean) : []);
  const present = useMemo<string[]>(() => JSON.parse(json), [json]);
  return (
    <Autocomplete
      id={id}
      multiple
      freeSolo
      autoSelect
      size="small"
      options={[]}
      value={present}
      onChange={(_, tags) => onChange([...new Set(split(tags.flat()))].filter(Boolean))}
      renderInput={params => (
        <TextField {...params} label={schema.title} helperText={schema.description} />
      )}
    />
  );
}
