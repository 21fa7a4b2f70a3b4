import type { Batch, BatchItem, LogLine, Resource, Run } from '@rigger/backstage-plugin-common';

const time = '2026-01-01T00:00:00Z';

export function aResource(changes: Partial<Resource> = {}): Resource {
  const name = changes.name ?? 'web-1';
  return {
    id: 'res-1',
    name,
    region: 'us-east-1',
    account_id: '123456789012',
    blueprint: 'aws-ec2',
    blueprint_digest: 'digest',
    status: 'ready',
    revision: 1,
    owner: 'group:default/team-a',
    inputs: { instance_type: 't3.micro' },
    description: '',
    tags: [],
    protected: false,
    outputs: { instance_id: 'i-1', private_ip: '10.0.0.1', public_ip: '' },
    drift: { status: 'none' },
    auto_revert: false,
    repo: { owner: 'infra', name },
    repo_url: `https://git.example/infra/${name}`,
    catalog_url: `https://git.example/infra/${name}/blob/main/catalog-info.yaml`,
    last_run_id: 'run-1',
    created_by: 'user:default/guest',
    created_at: time,
    updated_at: time,
    ...changes,
  };
}

export function aRun(changes: Partial<Run> = {}): Run {
  return {
    id: 'run-1',
    resource_id: 'res-1',
    resource_name: 'web-1',
    owner: 'group:default/team-a',
    action: 'apply',
    status: 'succeeded',
    revision: 1,
    requester: 'user:default/guest',
    via: 'scaffolder',
    options: {},
    steps: [],
    attempt: 1,
    created_at: time,
    ...changes,
  };
}

export function anItem(name: string, changes: Partial<BatchItem> = {}): BatchItem {
  return { name, owner: 'group:default/team-a', action: 'apply', status: 'planned', ...changes };
}

export function aBatch(changes: Partial<Batch> = {}): Batch {
  const counts: Batch['counts'] = {};
  for (const { status } of changes.items ?? []) counts[status] = (counts[status] ?? 0) + 1;
  return {
    id: 'batch-1',
    title: 'Roll out jobs v2',
    kind: 'rollout',
    status: 'running',
    version: 1,
    width: 5,
    requester: 'user:default/guest',
    via: 'rigger',
    counts,
    created_at: time,
    ...changes,
  };
}

export function aLine(seq: number, text = `line ${seq}`): LogLine {
  return { seq, time, level: 'info', step: 'plan', text };
}
