import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { AwsClient } from 'aws4fetch';
import { RiggerClient, type Request, type Run } from '@rigger/backstage-plugin-common';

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
    await expect
      .poll(() => this.rigger().getRun(id), { intervals: [500] })
      .toMatchObject({ status });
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
      type: /<instanceType>(.*?)</.exec(xml)?.[1],
    };
  }

  async repository(name: string): Promise<{ archived: boolean; private: boolean }> {
    const { git_url, git_org, git_token } = this.info;
    const response = await fetch(`${git_url}/api/v1/repos/${git_org}/${name}`, {
      headers: { Authorization: `token ${git_token}` },
    });
    return response.json();
  }
}
