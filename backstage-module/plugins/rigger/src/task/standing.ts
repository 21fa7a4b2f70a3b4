import type { ScaffolderTaskOutput } from '@backstage/plugin-scaffolder-react';
import { standingOf, type Run } from '@rigger/backstage-plugin-common';
import { awaited, cancelWords, decisionWords } from '../text/runs';
import { titleOf, words } from '../text/names';
import { exactTime } from '../text/time';

export type TaskOutput = ScaffolderTaskOutput;

/** Finds the run that a task left waiting: only then does the task's text link to a run. */
export function awaitedRun({ text = [], links = [] }: TaskOutput) {
  for (const { url = '' } of links) {
    const id = /\/rigger\/runs\/([\w-]+)$/.exec(url)?.[1];
    const tellsOfWait = text.some(
      ({ title = '', content = '' }) => /approval/i.test(title) && content.includes(url),
    );
    if (id && tellsOfWait) return { id, url };
  }
  return undefined;
}

function sentences(run: Run): (string | undefined)[] {
  const { approval, error, finished_at: end } = run;
  if (run.status === 'awaiting_approval') {
    return [`It waits for ${awaited(run)}.`, ...(approval?.reasons ?? [])];
  }
  return [
    decisionWords(run),
    cancelWords(run),
    run.status === 'failed' ? error?.message : undefined,
    end && `It ended on ${exactTime(end)}.`,
  ];
}

const asMarkdown = (text: string) => text.replace(/[!-/:-@[-`{-~]/g, '\\$&');

/** Puts how a run stands now in the place of what its task said of the wait. */
export function withStanding(output: TaskOutput, url: string, run: Run): TaskOutput {
  const waiting = run.status === 'awaiting_approval';
  // A person's comment need not end a sentence, so each has a paragraph.
  const said = [`${run.resource_name}: ${titleOf(run)}.`, ...sentences(run)].flatMap(
    text => text || [],
  );
  const standing = {
    title: waiting ? 'Waiting for approval' : words(standingOf(run)),
    content: `${said.map(asMarkdown).join('\n\n')}\n\n[See the plan and the decision](${url})`,
  };
  return {
    ...output,
    text: output.text?.map(text => (text.content?.includes(url) ? standing : text)),
    links: output.links?.map(link => {
      if (link.url !== url) return link;
      return waiting ? { ...link, title: 'Run waiting for approval' } : { title: 'Run', url };
    }),
  };
}
