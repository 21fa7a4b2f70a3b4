import type { LogEvent, ScaffolderApi } from '@backstage/plugin-scaffolder-react';
import { waitFor } from '@testing-library/react';
import { RiggerClient, type Run } from '@rigger/backstage-plugin-common';
import { aRun, serve } from '@rigger/testing';
import { shareStreams } from './TaskPages';
import type { Listener, TaskRequest } from './TaskStream';

/** A scaffolder whose streams, like those of a task that can be retried, never end by themselves. */
async function setUp(run?: () => Run) {
  const open = new Map<Listener, TaskRequest>();
  const scaffolder = {
    streamLogs: (request: TaskRequest) => ({
      subscribe(listener: Listener) {
        open.set(listener, request);
        return { unsubscribe: () => open.delete(listener) };
      },
    }),
    retry: async () => ({ id: 'task' }),
  } as unknown as ScaffolderApi;
  const { url } = await serve(run ? { 'GET /v1/runs/run-1': run } : {});
  shareStreams(scaffolder, new RiggerClient({ baseUrl: url }));

  return {
    scaffolder,
    open,
    send(id: number, type: LogEvent['type'], body = {}) {
      const event = { id, type, taskId: 'task', createdAt: '', body: { message: '', ...body } };
      [...open.keys()].forEach(listener => listener.next?.(event));
    },
    listen(after?: number) {
      const heard: LogEvent[] = [];
      const errors: Error[] = [];
      const subscription = scaffolder
        .streamLogs({ taskId: 'task', isTaskRecoverable: true, after })
        .subscribe({ next: event => heard.push(event), error: error => errors.push(error) });
      return { heard, errors, subscription, ids: () => heard.map(({ id }) => id) };
    },
  };
}

it('has one stream for a whole page, and none for a task that has ended', async () => {
  const { open, send, listen } = await setUp();
  const parts = [listen(), listen(), listen()];
  send(1, 'log');
  expect(open.size).toBe(1);

  send(2, 'completion');
  const late = listen();

  await waitFor(() => expect(late.ids()).toEqual([1, 2]));
  expect(parts.map(part => part.ids())).toEqual(Array(3).fill([1, 2]));
  expect(open.size).toBe(0);
});

it('follows a task again once it is retried', async () => {
  const { scaffolder, open, send, listen } = await setUp();
  const page = listen();
  send(1, 'log');
  send(2, 'completion');

  await scaffolder.retry?.('task');
  expect([...open.values()]).toMatchObject([{ after: 1 }]);
  send(3, 'recovered');
  send(4, 'completion');

  expect(page.ids()).toEqual([1, 2, 3, 4]);
  expect(open.size).toBe(0);
});

it('resumes after a lost connection with no line twice, and closes when the page does', async () => {
  const { open, send, listen } = await setUp();
  const before = listen();
  send(1, 'log');
  [...open.keys()].forEach(listener => listener.error?.(new Error('Lost.')));
  open.clear();
  before.subscription.unsubscribe();
  expect(before.errors).toHaveLength(1);

  const after = listen(1);
  send(1, 'log');
  send(2, 'log');
  after.subscription.unsubscribe();

  expect(after.ids()).toEqual([2]);
  expect(open.size).toBe(0);
});

it('says of a run that its task left waiting how it stands now', async () => {
  const approval = { kind: 'review' as const, reasons: [], plan_digest: 'd', expires_at: '' };
  let run = aRun({ title: 'Create', status: 'awaiting_approval', approval });
  const { send, listen } = await setUp(() => run);
  const url = 'https://portal.example/rigger/runs/run-1';
  const page = listen();
  const shown = () => JSON.stringify(page.heard.at(-1)?.body);

  send(1, 'completion', {
    output: {
      text: [{ title: 'Waiting for approval', content: `It waits. [See](${url})` }],
      links: [{ title: 'Run waiting for approval', icon: 'warning', url }],
    },
  });
  await waitFor(() => expect(shown()).toContain('waits for an approver'));
  const decision = { decision: 'rejected', decided_by: 'user:default/lead' } as const;
  run = { ...run, status: 'cancelled', approval: { ...approval, ...decision, comment: '*No*' } };

  await waitFor(() => expect(shown()).toContain('Rejected by lead'));
  expect(shown()).not.toMatch(/wait/i);
  expect(shown()).not.toContain('*No*');
  expect(shown()).not.toContain('. Rejected');
});
