import { useEffect } from 'react';
import { useApi, useApiHolder } from '@backstage/core-plugin-api';
import { scaffolderApiRef, type ScaffolderApi } from '@backstage/plugin-scaffolder-react';
import type { RiggerClient } from '@rigger/backstage-plugin-common';
import { riggerApiRef } from '../api';
import { TaskStream, type Listener, type StreamLogs } from './TaskStream';

type Events = ReturnType<StreamLogs>;

function observable(listen: (listener: Listener) => () => void): Events {
  const events = {
    [Symbol.observable ?? '@@observable']: () => events,
    subscribe(next?: Listener | Listener['next'], error?: Listener['error']) {
      const leave = listen(typeof next === 'object' ? next : { next, error });
      const subscription = {
        closed: false,
        unsubscribe() {
          subscription.closed = true;
          leave();
        },
      };
      return subscription;
    },
  } as unknown as Events;
  return events;
}

/** Has a client read each task through one {@link TaskStream}, and returns the way to undo that. */
export function shareStreams(scaffolder: ScaffolderApi, rigger: RiggerClient): () => void {
  const { streamLogs, retry } = scaffolder;
  const streams = new Map<string, TaskStream>();

  scaffolder.streamLogs = (request, options) =>
    observable(listener => {
      for (const [id, stream] of streams) if (stream.idle) streams.delete(id);
      const connect: StreamLogs = from => streamLogs.call(scaffolder, from, options);
      const stream = streams.get(request.taskId) ?? new TaskStream(request, connect, rigger);
      streams.set(request.taskId, stream);
      return stream.listen(listener, request.after);
    });
  if (retry) {
    scaffolder.retry = async (taskId, options) => {
      const answer = await retry.call(scaffolder, taskId, options);
      const stream = streams.get(taskId);
      if (stream && !stream.idle) stream.open();
      return answer;
    };
  }
  return () => Object.assign(scaffolder, { streamLogs, retry });
}

/**
 * Mends the scaffolder's task page, which opens four streams and keeps them for as long as the task
 * can be retried. A browser has six connections to a host, so two such pages would stall the portal.
 * Only the scaffolder's own plugin may replace its client, so the app's client is wrapped in place.
 */
export function TaskPages() {
  const scaffolder = useApiHolder().get(scaffolderApiRef);
  const rigger = useApi(riggerApiRef);
  useEffect(() => scaffolder && shareStreams(scaffolder, rigger), [scaffolder, rigger]);
  return null;
}
