import type { LoggerService } from '@backstage/backend-plugin-api';
import type { LogLine } from '@rigger/backstage-plugin-common';

const GATHER_MS = 200;

/**
 * Writes a run's lines to the task's log. The scaffolder stores entries concurrently and so
 * shuffles a burst of them; gathered into one entry, the lines keep their order.
 */
export class TaskLog {
  private lines: LogLine[] = [];
  private timer?: NodeJS.Timeout;

  constructor(private readonly logger: LoggerService) {}

  add(line: LogLine): void {
    this.lines.push(line);
    this.timer ??= setTimeout(() => this.flush(), GATHER_MS);
  }

  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const lines = this.lines.splice(0);
    const gravest = (['error', 'warn', 'info'] as const).find(level =>
      lines.some(line => line.level === level),
    );
    if (gravest) this.logger[gravest](lines.map(line => line.text).join('\n'));
  }
}
