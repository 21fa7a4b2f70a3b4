import { alpha, makeStyles } from '@material-ui/core/styles';

const LINE = 34;

/** Rows wrap by the room that they have, so one layout serves a page, a dialog and a phone. */
export const useStyles = makeStyles(({ palette, typography }) => {
  const dark = palette.type === 'dark';
  const danger = dark ? '#ffb4ab' : '#b3261e';
  const quiet = dark ? '#c9c9c9' : '#5f5f5f';
  const edge = alpha(palette.text.primary, 0.42);
  const small = { margin: 0, fontSize: 12, lineHeight: '16px', overflowWrap: 'anywhere' } as const;
  return {
    form: {
      color: palette.text.primary,
      fontFamily: typography.fontFamily,
      fontSize: 14,
      lineHeight: '20px',
    },
    row: {
      display: 'flex',
      flexWrap: 'wrap',
      gap: '4px 16px',
      padding: '8px 0',
      borderTop: `1px solid ${palette.divider}`,
      '&:first-child': { borderTop: 0 },
    },
    caption: { flex: '1 1 190px', minWidth: 0, overflowWrap: 'anywhere' },
    answer: { flex: '999 1 320px', minWidth: 0, display: 'grid', gap: 4, alignContent: 'start' },
    title: { fontWeight: 600 },
    quiet: { ...small, color: quiet },
    fault: { ...small, color: danger },
    stack: {
      display: 'grid',
      gap: 4,
      minWidth: 0,
      alignContent: 'start',
      '&:empty': { display: 'none' },
    },
    line: { display: 'flex', alignItems: 'flex-start', gap: 4, minWidth: 0 },
    bar: { display: 'flex', alignItems: 'flex-start', gap: 8, minWidth: 0 },
    state: {
      minWidth: 0,
      padding: '7px 0',
      color: quiet,
      overflowWrap: 'anywhere',
    },
    card: {
      padding: 8,
      border: `1px solid ${palette.divider}`,
      borderRadius: 6,
      background: alpha(palette.text.primary, 0.03),
    },
    attributes: {
      flex: '1 1 0',
      minWidth: 0,
      display: 'grid',
      gridTemplateColumns: 'repeat(auto-fit, minmax(min(190px, 100%), 1fr))',
      gap: '6px 8px',
    },
    list: { border: `1px solid ${edge}`, fontSize: 14 },
    grown: { flex: '1 1 0', minWidth: 0 },
    wide: { gridColumn: '1 / -1' },
    box: {
      flex: '1 1 0',
      width: '100%',
      minWidth: 0,
      minHeight: LINE,
      boxSizing: 'border-box',
      margin: 0,
      padding: '6px 8px',
      border: `1px solid ${edge}`,
      borderRadius: 4,
      background: dark ? '#303030' : palette.background.paper,
      color: 'inherit',
      colorScheme: palette.type,
      font: 'inherit',
      resize: 'none',
      textOverflow: 'ellipsis',
      '&::placeholder': { color: quiet, opacity: 1, whiteSpace: 'nowrap' },
      '&:focus': { outline: `2px solid ${palette.primary.main}`, outlineOffset: -1 },
      '&[aria-invalid=true]': { borderColor: danger },
      '&[data-unset]': { color: quiet },
      '& option': { color: palette.text.primary },
    },
    code: { fontFamily: 'ui-monospace, Menlo, Consolas, monospace', fontSize: 13 },
    // A password field would drop the line breaks from a pasted key.
    masked: { '&:not(:placeholder-shown)': { '-webkit-text-security': 'disc' } },
    button: { flex: 'none', paddingTop: 1 },
    tools: { display: 'flex', flex: 'none', marginLeft: 'auto', paddingTop: 1 },
  };
});
