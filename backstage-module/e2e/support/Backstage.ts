import { expect, type APIRequestContext } from '@playwright/test';

interface TaskEvent {
  type: string;
  body: { message?: string; error?: { message: string }; output?: { links: Link[] } };
}

interface Link {
  title: string;
  url?: string;
  entityRef?: string;
}

/** Calls the portal's backend as its guest, without a browser. */
export class Backstage {
  readonly #request: APIRequestContext;

  constructor(request: APIRequestContext) {
    this.#request = request;
  }

  async call(path: string, data?: object) {
    const { backstageIdentity } = await (await this.#request.get('/api/auth/guest/refresh')).json();
    const headers = { Authorization: `Bearer ${backstageIdentity.token}` };
    return this.#request.fetch(`/api${path}`, { method: data ? 'POST' : 'GET', headers, data });
  }

  async json(path: string, data?: object) {
    const response = await this.call(path, data);
    await expect(response).toBeOK();
    return response.json();
  }

  /** The portal answers before its catalog has read the templates and the groups. */
  async untilEntity(path: string) {
    const found = async () => (await this.call(`/catalog/entities/by-name/${path}`)).ok();
    await expect.poll(found).toBe(true);
  }

  /** Runs a template, and returns the task's id. */
  async scaffold(values: object, template = 'aws-ec2'): Promise<string> {
    await this.untilEntity(`template/default/${template}`);
    const defaults = {
      action: 'apply',
      region: 'us-east-1',
      instanceType: 't3.micro',
      owner: 'group:default/team-a',
    };
    const task = {
      templateRef: `template:default/${template}`,
      values: { ...defaults, ...values },
    };
    return (await this.json('/scaffolder/v2/tasks', task)).id;
  }

  async log(task: string): Promise<string> {
    return (await this.#events(task)).map(event => event.body.message).join('\n');
  }

  async outcome(task: string) {
    const status = async () => (await this.json(`/scaffolder/v2/tasks/${task}`)).status;
    await expect.poll(status, { intervals: [200] }).toMatch(/completed|failed|cancelled/);
    const end = (await this.#events(task)).findLast(event => event.type === 'completion')?.body;
    return { status: await status(), error: end?.error?.message, links: end?.output?.links };
  }

  #events(task: string): Promise<TaskEvent[]> {
    return this.json(`/scaffolder/v2/tasks/${task}/events`);
  }
}
