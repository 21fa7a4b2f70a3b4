import { coreServices, createServiceFactory } from '@backstage/backend-plugin-api';
import { mockCredentials, mockServices, ServiceFactoryTester } from '@backstage/backend-test-utils';
import { catalogServiceRef } from '@backstage/plugin-catalog-node';
import { isRetired, RiggerClient, type Resource } from '@rigger/backstage-plugin-common';
import { aResource, problem, serve, type Handler } from '@rigger/testing';
import fc from 'fast-check';
import { Registrar } from './Registrar';

/** Serves Rigger's records, oldest first, and a catalog that holds the given locations. */
async function setUp(
  resources: Resource[],
  registered: string[],
  catalogRoutes: Record<string, Handler> = {},
) {
  const locations = new Set(registered);
  const routes: Record<string, Handler> = {
    'GET /v1/resources': ({ query }) => {
      const from = Number(query.get('cursor'));
      const to = from + Number(query.get('limit'));
      return {
        items: resources.slice(from, to),
        next_cursor: to < resources.length ? `${to}` : undefined,
      };
    },
    'POST /locations/by-query': ({ body }) => {
      const wanted = (body as { query?: { target: { $in: string[] } } }).query?.target.$in;
      const targets = [...locations].filter(target => !wanted || wanted.includes(target));
      return {
        items: targets.map(target => ({ id: registered.indexOf(target), target })),
        pageInfo: {},
      };
    },
    'POST /locations': ({ body }, res) => {
      locations.add((body as { target: string }).target);
      res.statusCode = 201;
      return { location: body };
    },
    'GET /entities': () => [],
    ...catalogRoutes,
  };
  for (const resource of resources) {
    routes[`GET /v1/resources/${resource.id}`] ??= () => resource;
    routes[`GET /v1/resources/${resource.name}`] = () => resource;
  }
  registered.forEach((target, id) => {
    routes[`DELETE /locations/${id}`] = () => ({ deleted: locations.delete(target) });
  });

  const server = await serve(routes);
  const getBaseUrl = async () => server.url;
  const discovery = createServiceFactory({
    service: coreServices.discovery,
    deps: {},
    factory: () => ({ getBaseUrl, getExternalBaseUrl: getBaseUrl }),
  });
  const registrar = new Registrar(
    new RiggerClient({ baseUrl: server.url }),
    await ServiceFactoryTester.from(discovery).getService(catalogServiceRef),
    { credentials: mockCredentials.service() },
    mockServices.logger.mock(),
  );
  return { registrar, locations, server };
}

const url = aResource().catalog_url;
const asRead = url.replace('/blob/', '/tree/');

it('registers a location so that one which exists is refreshed', async () => {
  const { registrar, server } = await setUp([aResource()], [url]);

  await registrar.sync('res-1');

  expect(server.callsTo('POST /locations').map(call => call.query.get('onConflict'))).toEqual([
    'refresh',
  ]);
});

it.each([url, asRead])('only refreshes an entity that the catalog read from %s', async source => {
  const { registrar, server } = await setUp([aResource()], [url], {
    'POST /refresh': () => ({}),
    'GET /entities/by-name/resource/default/web-1': () => ({
      metadata: { annotations: { 'backstage.io/managed-by-location': `url:${source}` } },
    }),
  });

  await registrar.sync('res-1');

  expect(server.callsTo('POST /refresh')).toMatchObject([
    { body: { entityRef: 'resource:default/web-1' } },
  ]);
  expect(server.callsTo('POST /locations')).toEqual([]);
});

it('takes a location that someone registered in another spelling for its own', async () => {
  const resource = aResource();
  const { registrar, locations } = await setUp([resource], [asRead]);

  await registrar.sync('res-1');
  expect([...locations]).toEqual([asRead]);

  resource.status = 'destroyed';
  await registrar.reconcile();
  expect([...locations]).toEqual([]);
});

it('asks again for an entity that the catalog could not read at first', async () => {
  let markShown = () => {};
  const shown = new Promise<void>(resolve => (markShown = resolve));
  const { registrar, server } = await setUp([aResource()], [], {
    'GET /entities/by-name/resource/default/web-1': () => {
      if (server.callsTo('POST /locations').length < 2) return { metadata: {} };
      markShown();
      return { metadata: { annotations: { 'backstage.io/managed-by-location': `url:${url}` } } };
    },
  });

  await registrar.takeHint('res-1');
  expect(server.callsTo('POST /locations')).toHaveLength(1);

  await shown;
  expect(server.callsTo('POST /locations')).toHaveLength(2);
});

it('keeps the location when a late hint names a resource whose name is in use again', async () => {
  const { registrar, locations } = await setUp(
    [aResource({ status: 'destroyed' }), aResource({ id: 'res-2' })],
    [url],
  );

  await registrar.sync('res-1');

  expect([...locations]).toEqual([url]);
});

it('keeps a released repository that its owners described anew', async () => {
  const { registrar, locations } = await setUp([aResource({ status: 'released' })], [url], {
    'GET /entities': ({ query }) =>
      query.get('filter')?.includes(asRead)
        ? [{ kind: 'Component', metadata: { annotations: {} } }]
        : [],
  });

  await registrar.reconcile();

  expect([...locations]).toEqual([url]);
});

it("takes a destroyed member's entity away, and leaves its stack's location", async () => {
  const member = { id: 'res-2', name: 'web-1-db', stack: 'web-1', catalog_url: url };
  const { registrar, locations, server } = await setUp(
    [aResource(), aResource({ ...member, status: 'destroyed' })],
    [url],
    {
      'POST /refresh': () => ({}),
      'GET /entities/by-name/resource/default/web-1-db': () => ({
        metadata: { uid: 'uid-2', annotations: { 'rigger/id': 'res-2' } },
      }),
      'DELETE /entities/by-uid/uid-2': () => ({}),
    },
  );

  await registrar.sync('res-2');

  expect([...locations]).toEqual([url]);
  expect(server.callsTo('DELETE /entities/by-uid/uid-2')).toHaveLength(1);
  expect(server.callsTo('POST /refresh')).toMatchObject([
    { body: { entityRef: 'resource:default/web-1' } },
  ]);
});

it("has a stack's entity read again for a member that has none", async () => {
  const member = aResource({ id: 'res-2', name: 'web-1-db', stack: 'web-1', catalog_url: url });
  const { registrar, server } = await setUp([aResource(), member], [url], {
    'POST /refresh': () => ({}),
  });

  expect(await registrar.sync('res-2')).toBe('pending');

  expect(server.callsTo('POST /refresh').at(-1)?.body).toEqual({
    entityRef: 'resource:default/web-1',
  });
  expect(server.callsTo('POST /locations')).toEqual([]);
});

it('carries on past a resource that fails', async () => {
  const second = aResource({ id: 'res-2', name: 'web-2' });
  const { registrar, locations } = await setUp([aResource(), second], [], {
    'GET /v1/resources/res-1': problem(500, 'internal', 'Broken.'),
  });

  await registrar.reconcile();

  expect([...locations]).toEqual([second.catalog_url]);
});

it('makes no call for each resource when 10,000 are in order', async () => {
  const fleet = Array.from({ length: 10_000 }, (_, n) =>
    aResource({ id: `res-${n}`, name: `web-${n}` }),
  );
  const { registrar, server } = await setUp(
    fleet,
    fleet.map(resource => resource.catalog_url),
  );

  await registrar.reconcile();

  expect(server.calls).toHaveLength(1 + 10_000 / 500);
});

it("ends with the live resources' locations and everyone else's, from any start", async () => {
  const history = fc.record({
    statuses: fc.constantFrom<Resource['status'][]>(
      ['ready'],
      ['failed'],
      ['destroyed'],
      ['released'],
      ['destroyed', 'creating'],
      ['destroyed', 'destroyed'],
    ),
    registered: fc.boolean(),
  });
  const property = fc.asyncProperty(fc.array(history, { maxLength: 4 }), async histories => {
    const foreign = 'https://git.example/shop/catalog-info.yaml';
    const resources = histories.flatMap(({ statuses }, n) =>
      statuses.map((status, age) => aResource({ id: `res-${n}-${age}`, name: `web-${n}`, status })),
    );
    const before = histories.flatMap(({ registered }, n) =>
      registered ? [aResource({ name: `web-${n}` }).catalog_url] : [],
    );
    const { registrar, locations } = await setUp(resources, [foreign, ...before]);

    await registrar.reconcile();

    const live = resources.filter(resource => !isRetired(resource));
    expect(locations).toEqual(new Set([foreign, ...live.map(resource => resource.catalog_url)]));
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});
