import { makeStyles } from '@material-ui/core/styles';
import { NARROW } from './narrow';

const useStyles = makeStyles({
  legible: {
    // eslint-disable-next-line @backstage/no-deprecated-bui-tokens -- Backstage's own fields still read it
    '--bui-fg-danger': 'var(--bui-negative-fg-subdued)',
    '[data-theme-mode=dark] &': { '--bui-fg-secondary': 'var(--bui-gray-4)' },
    '[data-theme-mode=dark] & [data-destructive=true]': { '--bg-solid-danger': '#dc2626' },
    [NARROW]: {
      '& .bui-CheckboxGroupContent': { flexWrap: 'wrap' },
      // An alert's button would leave its text a column of a word's width.
      '& .bui-Alert': { flexWrap: 'wrap', rowGap: 'var(--bui-space-2)' },
      '& .bui-Alert > :first-child': { flexBasis: '100%' },
    },
  },
});

/**
 * Gives the class for the root of a page, card or dialog. On a card, Backstage's own red, and its
 * grey in the dark theme, fall short of the contrast of 4.5 that small text needs.
 */
export function useLegible(): string {
  return useStyles().legible;
}
