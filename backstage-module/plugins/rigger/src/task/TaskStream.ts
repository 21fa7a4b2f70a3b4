import type { LogEvent as TaskEvent, ScaffolderApi } from '@backstage/plugin-scaffolder-react';
import { isFinished, type RiggerClient } from '@rigger/backstage-plugin-common';
import { awaitedRun, withStanding, type TaskOutput } from './standing';

export type StreamLogs = ScaffolderApi['streamLogs'];
export type TaskRequest = Parameters<StreamLogs>[0];

export interface Listener {
  next?(event: TaskEvent): void;
  error?(error: Error): void;
}

const RUN_REFRESH_MS = 5_000;

/**
 * One task's events, for all the parts of a page. It has at most one connection, and none once the
 * task has ended. If the task left a run waiting, its end is told anew whenever the run moves on.
 */
export class TaskStream {
  readonly #listeners = new Set<Listener>();
  #events: TaskEvent[] = [];
  #end?: TaskEvent;
  #stop = () => {};

  constructor(
    private readonly request: TaskRequest,
    private readonly streamLogs: StreamLogs,
    private readonly rigger: RiggerClient,
  ) {}

  get idle(): boolean {
    return this.#listeners.size === 0;
  }

  /** Gives the listener what came after an event, and all that follows. It returns the way to leave. */
  listen(listener: Listener, after = 0): () => void {
    const later: Listener = {
      // As from the scaffolder itself, the end comes even to one who has had it.
      next: event => (event.id > after || event.type === 'completion') && listener.next?.(event),
      error: error => listener.error?.(error),
    };
    const first = this.idle;
    this.#listeners.add(later);
    if (first) {
      this.#events = [];
      this.open();
    } else {
      // The page cannot take an event before it has its subscription.
      const known = [...this.#events, ...(this.#end ? [this.#end] : [])];
      queueMicrotask(() =>
        known.forEach(event => this.#listeners.has(later) && later.next?.(event)),
      );
    }
    return () => {
      this.#listeners.delete(later);
      if (this.idle) this.#stop();
    };
  }

  /** Connects, as is needed again after a retry. */
  open(): void {
    this.#stop();
    this.#end = undefined;
    const after = this.#events.at(-1)?.id;
    const subscription = this.streamLogs({ ...this.request, after }).subscribe({
      next: event => {
        if (event.type === 'completion') {
          this.#finish(event);
          return;
        }
        this.#events.push(event);
        this.#tell(event);
      },
      error: error => {
        const told = [...this.#listeners];
        this.#listeners.clear();
        told.forEach(listener => listener.error?.(error));
      },
    });
    this.#stop = () => subscription.unsubscribe();
  }

  #tell(event: TaskEvent): void {
    [...this.#listeners].forEach(listener => listener.next?.(event));
  }

  #finish(end: TaskEvent): void {
    this.#stop();
    const { output } = end.body as { output?: TaskOutput };
    const awaited = output && awaitedRun(output);
    if (!awaited) {
      this.#end = end;
      this.#tell(end);
      return;
    }

    let timer: number | undefined;
    let wanted = true;
    this.#stop = () => {
      wanted = false;
      window.clearTimeout(timer);
    };
    const refresh = async () => {
      const run = await this.rigger.getRun(awaited.id).catch(() => undefined);
      if (!wanted) return;
      if (!run || !isFinished(run)) timer = window.setTimeout(refresh, RUN_REFRESH_MS);
      const body = run && { ...end.body, output: withStanding(output, awaited.url, run) };
      this.#end = body ? { ...end, body } : (this.#end ?? end);
      this.#tell(this.#end);
    };
    refresh();
  }
}
