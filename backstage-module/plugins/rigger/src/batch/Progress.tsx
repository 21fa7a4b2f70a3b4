import { Flex, Text } from '@backstage/ui';
import { makeStyles } from '@material-ui/core/styles';
import { toneOf } from '../parts/StatusLabel';
import { countWords, ITEM_STATUSES, progressOf, type Counts } from '../text/batches';

const useStyles = makeStyles({
  bar: {
    display: 'flex',
    height: 8,
    overflow: 'hidden',
    borderRadius: 4,
    background: 'var(--bui-border-1)',
    '& > [data-tone=positive]': { background: 'var(--bui-fg-positive)' },
    '& > [data-tone=negative]': { background: 'var(--bui-fg-negative)' },
    '& > [data-tone=warning]': { background: 'var(--bui-fg-warning)' },
    '& > [data-status=running]': { background: 'var(--bui-fg-primary)' },
    '& > [data-status=skipped], & > [data-status=cancelled]': {
      background: 'var(--bui-fg-secondary)',
    },
  },
});

/** How far some items have come, as a bar and in words. */
export function Progress({ label, counts }: { label: string; counts: Counts }) {
  const { ended, total } = progressOf(counts);
  return (
    <Flex direction="column" gap="1">
      <div
        role="progressbar"
        aria-label={label}
        aria-valuenow={ended}
        aria-valuemax={total}
        aria-valuetext={`${ended} of ${total} have ended`}
        className={useStyles().bar}
      >
        {ITEM_STATUSES.filter(status => counts[status]).map(status => (
          <div
            key={status}
            data-status={status}
            data-tone={toneOf(status)}
            // One failure among thousands must show.
            style={{ flex: counts[status], minWidth: 3 }}
          />
        ))}
      </div>
      <Text as="div" variant="body-small" color="secondary">
        {countWords(counts)}
      </Text>
    </Flex>
  );
}
