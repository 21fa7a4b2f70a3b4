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

interface Notification {
  payload: { title: string; description: string };
}

interface Entity {
  metadata: { labels?: object };
  relations?: { type: string; targetRef: string }[];
}

// The backend closes an idle connection after 5 s, which a request on a kept one can cross.
const FRESH = { Connection: 'close' };

/** Calls the portal's backend without a browser: as its guest, or through another sign-in provider. */
export class Backstage {
  readonly #request: APIRequestContext;
  readonly #provider: string;
  #token?: string;

  constructor(request: APIRequestContext, provider = 'guest') {
    this.#request = request;
    this.#provider = provider;
  }

  async call(path: string, data?: object) {
    this.#token ??= await this.#signIn();
    const headers = { ...FRESH, Authorization: `Bearer ${this.#token}` };
    return this.#request.fetch(`/api${path}`, { method: data ? 'POST' : 'GET', headers, data });
  }

  async json(path: string, data?: object) {
    const response = await this.call(path, data);
    await expect(response).toBeOK();
    return response.json();
  }

  /** The catalog's entity for a resource, if there is one. */
  async entity(name: string): Promise<Entity | undefined> {
    const response = await this.call(`/catalog/entities/by-name/resource/default/${name}`);
    expect([200, 404]).toContain(response.status());
    return response.ok() ? response.json() : undefined;
  }

  /** The addresses from which the catalog reads a repository. */
  async locations(repository: string): Promise<string[]> {
    const all: { data: { target: string } }[] = await this.json('/catalog/locations');
    return all.map(({ data }) => data.target).filter(target => target.includes(`/${repository}/`));
  }

  /** The text of each notification about a run of a resource, newest first. */
  async notices(name: string): Promise<string[]> {
    const found = await this.json(`/notifications/notifications?search=${name}`);
    return (found.notifications as Notification[])
      .map(({ payload }) => `${payload.title} ${payload.description}`)
      .filter(text => text.includes(`${name}: “`));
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

  async #signIn(): Promise<string> {
    const session = await this.#request.get(`/api/auth/${this.#provider}/refresh`, {
      headers: FRESH,
    });
    await expect(session).toBeOK();
    return (await session.json()).backstageIdentity.token;
  }

  #events(task: string): Promise<TaskEvent[]> {
    return this.json(`/scaffolder/v2/tasks/${task}/events`);
  }
}
