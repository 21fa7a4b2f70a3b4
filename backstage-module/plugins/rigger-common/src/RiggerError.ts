/** The parts of an RFC 9457 problem that Rigger's callers act on. */
export interface Problem {
  status: number;
  /** Stable reason, for programs. */
  code: string;
  /** The cause. */
  detail: string;
  /** What to do next. */
  hint?: string;
  /** The request field at fault. */
  field?: string;
  /** The run that stands in the way. */
  run_id?: string;
}

/** The problem that stands for a call which got no answer from Rigger. */
export const unreachable: Problem = {
  status: 503,
  code: 'unreachable',
  detail: 'Rigger is unreachable.',
  hint: 'Try again shortly. If it lasts, ask the platform team to check Rigger and rigger.baseUrl.',
};

/** A call that Rigger refused or did not answer. The message is the cause, then the next step. */
export class RiggerError extends Error {
  readonly name = 'RiggerError';
  readonly problem: Problem;

  constructor(problem: Problem, options?: ErrorOptions) {
    super([problem.detail, problem.hint].filter(Boolean).join(' '), options);
    this.problem = problem;
  }

  /** Whether the same call may succeed later. */
  get temporary(): boolean {
    return this.problem.status >= 500 || this.problem.code === 'rate_limited';
  }

  /** Reads a failed response, which may come from a gateway or from Backstage instead of Rigger. */
  static async fromResponse(response: Response): Promise<RiggerError> {
    const { status } = response;
    const body: Partial<Problem> | null = await response.json().catch(() => null);
    if (body?.code && body.detail) {
      return new RiggerError({ ...body, status, code: body.code, detail: body.detail });
    }
    if (status >= 502 && status <= 504) {
      return new RiggerError({ ...unreachable, status });
    }
    const detail = `The call to Rigger ended with HTTP status ${status}.`;
    return new RiggerError({ status, code: 'unexpected_response', detail });
  }
}
