import { mockServices } from '@backstage/backend-test-utils';
import type { Entity } from '@backstage/catalog-model';
import type { CatalogProcessorCache, CatalogProcessorEmit } from '@backstage/plugin-catalog-node';
import { RiggerClient } from '@rigger/backstage-plugin-common';
import { aResource, hangUp, inTurn, problem, serve, type Handler } from '@rigger/testing';
import { RiggerProcessor } from './RiggerProcessor';

const entity: Entity = {
  apiVersion: 'backstage.io/v1alpha1',
  kind: 'Resource',
  metadata: { name: 'web-1', annotations: { 'rigger/id': 'res-1' }, labels: { tier: 'web' } },
  spec: { type: 'ec2-instance', owner: 'former-team', dependsOn: ['component:default/shop'] },
};

async function setUp(handler: Handler, members: Handler = hangUp) {
  const rigger = await serve({ 'GET /v1/resources/res-1': handler, 'GET /v1/resources': members });
  const processor = new RiggerProcessor(
    new RiggerClient({ baseUrl: rigger.url }),
    mockServices.logger.mock(),
  );
  const stored = new Map();
  const cache: CatalogProcessorCache = {
    get: async key => stored.get(key),
    set: async (key, value) => void stored.set(key, value),
  };
  return (
    given = entity,
    target = aResource().catalog_url,
    emit: CatalogProcessorEmit = () => {},
  ) => processor.postProcessEntity(given, { type: 'url', target }, emit, cache);
}

it('adds status, owner, addresses and dependencies to what the repository says', async () => {
  const process = await setUp(() => aResource({ applied: true, depends_on: ['db-1'] }));

  expect(await process()).toEqual({
    ...entity,
    metadata: {
      name: 'web-1',
      annotations: {
        'rigger/id': 'res-1',
        'rigger/instance-id': 'i-1',
        'rigger/private-ip': '10.0.0.1',
      },
      labels: { tier: 'web', 'rigger/status': 'ready', 'rigger/drift': 'none' },
    },
    spec: {
      type: 'ec2-instance',
      owner: 'group:default/team-a',
      dependsOn: ['component:default/shop', 'resource:default/db-1'],
    },
    status: { items: [{ type: 'rigger/status', level: 'info', message: 'ready' }] },
  });
});

it.each([
  ['failed', true, 'failed'],
  ['failed', false, 'failed'],
  ['awaiting_approval', false, 'not created'],
  ['awaiting_approval', true, 'production'],
  ['ready', true, 'production'],
] as const)(
  "tells in the catalog's table what is %s (applied: %s)",
  async (status, applied, shown) => {
    const process = await setUp(() => aResource({ status, applied }));

    const read = await process({ ...entity, spec: { ...entity.spec, lifecycle: 'production' } });

    expect(read.spec?.lifecycle).toBe(shown);
  },
);

it("knows a GitHub repository's file by the address under which the catalog reads it", async () => {
  const process = await setUp(() => aResource());

  const read = await process(entity, aResource().catalog_url.replace('/blob/', '/tree/'));

  expect(read.spec?.owner).toBe('group:default/team-a');
});

it('reports a failure and drift', async () => {
  const error = { code: 'capacity', message: 'No capacity.', hint: 'Try another type.' };
  const process = await setUp(() =>
    aResource({ status: 'failed', error, drift: { status: 'missing' } }),
  );

  expect(await process()).toMatchObject({
    status: {
      items: [
        { message: 'failed' },
        { level: 'error', message: 'No capacity. Try another type.' },
        { type: 'rigger/drift', level: 'warning' },
      ],
    },
  });
});

it('leaves alone an entity that only copied the annotation', async () => {
  const process = await setUp(() => aResource());
  const namesake = { ...entity, metadata: { ...entity.metadata, namespace: 'other' } };

  expect(await process(entity, 'https://git.example/other/catalog-info.yaml')).toBe(entity);
  expect(await process(namesake)).toBe(namesake);
});

it('lets a new entity in while Rigger is away, and keeps what it knew of an old one', async () => {
  const process = await setUp(
    inTurn(hangUp, () => aResource(), hangUp, problem(404, 'not_found', 'Gone.')),
  );

  expect(await process()).toBe(entity);
  const known = await process();
  expect(known.metadata.labels).toHaveProperty(['rigger/status'], 'ready');
  expect(await process()).toEqual(known);
  expect(await process()).toBe(entity);
});

it('gives each live member of a stack an entity, also while Rigger is away', async () => {
  const listed = { member: 'db', name: 'web-1-db', blueprint: 'aws-rds-postgres' };
  const stack = aResource({ members: [{ ...listed, after: ['net', 'absent'] }] });
  const items = [
    aResource({ ...listed, id: 'res-2', stack: 'web-1' }),
    aResource({ id: 'res-3', name: 'web-1-net', stack: 'web-1', member: 'net', blueprint: 'vpc' }),
  ];
  const process = await setUp(
    inTurn(() => stack, hangUp),
    ({ query }) => ({ items: query.get('stack') === 'web-1' ? items : [] }),
  );
  const annotations = { 'rigger/id': 'res-1', 'rigger/member-types': 'app=vm\ndb=database' };
  const described = { ...entity, metadata: { ...entity.metadata, annotations } };

  for (const emit of [jest.fn(), jest.fn()]) {
    await process(described, undefined, emit);

    expect(emit.mock.calls.flat()).toMatchObject([
      {
        location: { target: stack.catalog_url },
        entity: {
          metadata: { name: 'web-1-db', annotations: { 'rigger/id': 'res-2' } },
          spec: { type: 'database', owner: stack.owner, dependsOn: ['resource:default/web-1-net'] },
        },
      },
      { entity: { metadata: { name: 'web-1-net' }, spec: { type: 'vpc' } } },
    ]);
  }
});

it('makes a member a part of its stack', async () => {
  const process = await setUp(() => aResource({ stack: 'web', member: '1' }));
  const emit = jest.fn();

  await process(entity, undefined, emit);

  expect(emit.mock.calls.flat()).toMatchObject([
    { relation: { source: { name: 'web-1' }, type: 'partOf', target: { name: 'web' } } },
    { relation: { source: { name: 'web' }, type: 'hasPart', target: { name: 'web-1' } } },
  ]);
});
