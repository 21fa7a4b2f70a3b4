import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { AwsClient } from 'aws4fetch';
import { isFinished, RiggerClient, type Request, type Run } from '@rigger/backstage-plugin-common';

export type User = 'admin' | 'team-a' | 'team-b';

interface Info {
  api_url: string;
  portal_url: string;
  aws_endpoint: string;
  aws_access_key_id: string;
  aws_secret_access_key: string;
  git_url: string;
  git_token: string;
  git_org: string;
  tokens: Record<User, string>;
}

/** Looks at the sandbox from outside the browser: Rigger's API, moto and Gitea. */
export class Sandbox {
  readonly info: Info = JSON.parse(
    readFileSync(join(process.env.RIGGER_SANDBOX ?? '', 'sandbox.json'), 'utf8'),
  );

  rigger(user: User = 'team-a'): RiggerClient {
    const { api_url, tokens } = this.info;
    return new RiggerClient({ baseUrl: api_url, token: async () => tokens[user] });
  }

  /** Asks for a new t3.micro that belongs to the user's team. */
  async request(name: string, fields: Partial<Request> = {}, user: User = 'team-a'): Promise<Run> {
    const defaults = { region: 'us-east-1', owner: user, inputs: { instance_type: 't3.micro' } };
    return (await this.rigger(user).submit({ action: 'apply', name, ...defaults, ...fields })).run;
  }

  async untilRun({ id }: Pick<Run, 'id'>, status: Run['status']): Promise<void> {
    const read = () => this.rigger().getRun(id);
    const settled = (run: Run) => run.status === status || isFinished(run);
    await expect.poll(() => read().then(settled), { intervals: [500] }).toBe(true);
    const run = await read();
    expect(run.status, run.error?.message).toBe(status);
  }

  async instanceIdOf(name: string): Promise<string> {
    return String((await this.rigger().getResource(name)).outputs.instance_id);
  }

  /** Calls EC2 in us-east-1 as an administrator, and returns the XML. */
  async ec2(Action: string, params: Record<string, string>): Promise<string> {
    const aws = new AwsClient({
      accessKeyId: this.info.aws_access_key_id,
      secretAccessKey: this.info.aws_secret_access_key,
      service: 'ec2',
      region: 'us-east-1',
    });
    const response = await aws.fetch(this.info.aws_endpoint, {
      method: 'POST',
      headers: { 'Content-Type': 'application/x-www-form-urlencoded' },
      body: String(new URLSearchParams({ Action, Version: '2016-11-15', ...params })),
    });
    const xml = await response.text();
    expect(response.status, xml).toBe(200);
    return xml;
  }

  async instance(id: string): Promise<{ state?: string; type?: string }> {
    const xml = await this.ec2('DescribeInstances', { 'InstanceId.1': id });
    return {
      state: /<instanceState>.*?<name>(.*?)</s.exec(xml)?.[1],
      type: textOf(xml, 'instanceType'),
    };
  }

  /** Launches an instance that Rigger knows nothing of, and returns its id. */
  async launch(tags: Record<string, string>): Promise<string> {
    const images = await this.ec2('DescribeImages', { 'Owner.1': 'amazon' });
    const group = await this.ec2('CreateSecurityGroup', {
      GroupName: tags.Name,
      GroupDescription: 'shared',
    });
    const fields = {
      ImageId: textOf(images, 'imageId'),
      'SecurityGroupId.1': textOf(group, 'groupId'),
      InstanceType: 't3.small',
      MinCount: '1',
      MaxCount: '1',
    };
    const id = textOf(await this.ec2('RunInstances', fields), 'instanceId');
    await this.tag(id, tags);
    return id;
  }

  async tag(id: string, tags: Record<string, string>): Promise<void> {
    const fields = Object.entries(tags).flatMap(([key, value], index) => [
      [`Tag.${index + 1}.Key`, key],
      [`Tag.${index + 1}.Value`, value],
    ]);
    await this.ec2('CreateTags', { 'ResourceId.1': id, ...Object.fromEntries(fields) });
  }

  async tagsOf(id: string): Promise<Record<string, string>> {
    const filter = { 'Filter.1.Name': 'resource-id', 'Filter.1.Value.1': id };
    const items = (await this.ec2('DescribeTags', filter)).split('<item>').slice(1);
    return Object.fromEntries(items.map(item => [textOf(item, 'key'), textOf(item, 'value')]));
  }

  repository(name: string): Promise<{ archived: boolean; private: boolean }> {
    return this.#gitea('GET', name);
  }

  async file(name: string, path: string): Promise<{ sha: string; text: string }> {
    const { sha, content } = await this.#gitea('GET', `${name}/contents/${path}`);
    return { sha, text: Buffer.from(content, 'base64').toString() };
  }

  /** Commits straight to the default branch, as a person with write access can. */
  async push(name: string, path: string, text: string): Promise<void> {
    const { sha } = await this.file(name, path);
    const content = Buffer.from(text).toString('base64');
    await this.#gitea('PUT', `${name}/contents/${path}`, { sha, content });
  }

  async #gitea(method: string, route: string, body?: object) {
    const { git_url, git_org, git_token } = this.info;
    const response = await fetch(`${git_url}/api/v1/repos/${git_org}/${route}`, {
      method,
      headers: { Authorization: `token ${git_token}`, 'Content-Type': 'application/json' },
      body: JSON.stringify(body),
    });
    expect(response.status, `${method} ${route}`).toBe(200);
    return response.json();
  }
}

function textOf(xml: string, element: string): string {
  const text = new RegExp(`<${element}>(.*?)<`).exec(xml)?.[1];
  if (text === undefined) throw new Error(`There is no ${element} in ${xml}`);
  return text;
}
