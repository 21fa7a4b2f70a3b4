import type { ApiRef } from '@backstage/core-plugin-api';
import { routeResolutionApiRef } from '@backstage/frontend-plugin-api';
import { catalogApiRef } from '@backstage/plugin-catalog-react';
import { act, waitFor } from '@testing-library/react';
import { RiggerClient } from '@rigger/backstage-plugin-common';
import { aResource } from '@rigger/testing';
import { show } from '../__testUtils__/show';
import { HistoryRedirect, runInPlaceOfEntity } from './HistoryRedirect';

const PAGES = '/catalog/default/resource';

const leaving = { apiVersion: 'v1', kind: 'Resource', metadata: { name: 'leaving' } };
const catalog = {
  getEntityByRef: async (ref: unknown) =>
    ref === 'resource:default/leaving' ? leaving : undefined,
};

type Apis = [ApiRef<unknown>, unknown][];

function open(at: string, apis: Apis = [[catalogApiRef, catalog]]) {
  return show(<HistoryRedirect />, {
    at,
    apis,
    routes: {
      'GET /v1/resources/gone': () => aResource({ status: 'destroyed' }),
      'GET /v1/resources/freed': () => aResource({ status: 'released' }),
      'GET /v1/resources/leaving': () => aResource({ status: 'destroyed' }),
      'GET /v1/resources/live': () => aResource(),
    },
  });
}

it.each([
  ['gone', 'run-1'],
  ['Freed/', 'run-1'],
  ['gone/ci-cd?run=run-0', 'run-0'],
])('leads from %s to %s', async (page, run) => {
  const { address } = await open(`${PAGES}/${page}`);
  await waitFor(() => expect(address()).toBe(`/rigger/runs/${run}`));
});

it.each(['live', 'leaving'])('leaves the page of the resource %s alone', async name => {
  const rigger = new RiggerClient({ baseUrl: (await open('/')).url });
  expect(await runInPlaceOfEntity(rigger, catalog, name)).toBeUndefined();
});

it.each<[string, string, Apis]>([
  ["another plugin's page", '/docs/default/resource/gone', []],
  ['an app without routes', `${PAGES}/gone`, [[routeResolutionApiRef, { resolve() {} }]]],
])('leaves %s alone', async (_, at, apis) => {
  const getEntityByRef = jest.fn();
  const { address } = await open(at, [[catalogApiRef, { getEntityByRef }], ...apis]);
  await waitFor(() => expect(getEntityByRef).toHaveBeenCalled());
  await act(async () => {});
  expect(address()).toBe(at);
});
