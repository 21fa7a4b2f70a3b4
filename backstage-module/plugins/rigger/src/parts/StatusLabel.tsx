import { Flex, Text } from '@backstage/ui';
import CircularProgress from '@material-ui/core/CircularProgress';
import {
  RiArchiveLine,
  RiCheckboxCircleFill,
  RiCheckboxCircleLine,
  RiCloseCircleFill,
  RiForbidLine,
  RiGitPullRequestLine,
  RiPauseCircleFill,
  RiStopCircleLine,
  RiTimeLine,
  type RemixiconComponentType,
} from '@remixicon/react';
import type { BatchStatus, RunStatus, Status } from '@rigger/backstage-plugin-common';
import type { ItemStanding } from '../text/batches';
import { words } from '../text/names';

export type AnyStatus =
  Status | RunStatus | BatchStatus | ItemStanding | 'rejected' | 'discarded' | 'never_created';

// Every other status means work in progress.
const settled: Partial<Record<AnyStatus, [RemixiconComponentType, string]>> = {
  ready: [RiCheckboxCircleFill, 'positive'],
  succeeded: [RiCheckboxCircleFill, 'positive'],
  unchanged: [RiCheckboxCircleLine, 'positive'],
  proposed: [RiGitPullRequestLine, 'warning'],
  paused: [RiPauseCircleFill, 'warning'],
  planned: [RiTimeLine, 'secondary'],
  estimated: [RiTimeLine, 'secondary'],
  skipped: [RiForbidLine, 'secondary'],
  failed: [RiCloseCircleFill, 'negative'],
  awaiting_approval: [RiPauseCircleFill, 'warning'],
  pending: [RiTimeLine, 'secondary'],
  queued: [RiTimeLine, 'secondary'],
  stopped: [RiStopCircleLine, 'secondary'],
  cancelled: [RiForbidLine, 'secondary'],
  discarded: [RiForbidLine, 'secondary'],
  never_created: [RiForbidLine, 'secondary'],
  rejected: [RiForbidLine, 'negative'],
  destroyed: [RiArchiveLine, 'secondary'],
  released: [RiArchiveLine, 'secondary'],
};

/** The colour of a status, or busy for work in progress. */
export function toneOf(status: AnyStatus): string {
  return settled[status]?.[1] ?? 'busy';
}

export function StatusIcon({ status }: { status: AnyStatus }) {
  const [Icon, tone] = settled[status] ?? [];
  const style = { flex: 'none' };
  if (!Icon)
    return <CircularProgress aria-hidden disableShrink size={14} style={{ ...style, margin: 2 }} />;
  return <Icon aria-hidden size={18} color={`var(--bui-fg-${tone})`} style={style} />;
}

/** The status of a resource, a run or a batch, as an icon and a word. */
export function StatusLabel({ status }: { status: AnyStatus }) {
  return (
    <Flex align="center" gap="1.5">
      <StatusIcon status={status} />
      <Text style={{ overflowWrap: 'normal', wordBreak: 'normal' }}>{words(status)}</Text>
    </Flex>
  );
}
