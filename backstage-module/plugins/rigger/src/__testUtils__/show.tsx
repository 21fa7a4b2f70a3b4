import type { ReactNode } from 'react';
import { MemoryRouter, useLocation, useNavigate, type NavigateFunction } from 'react-router-dom';
import { ApiProvider } from '@backstage/core-app-api';
import type { ApiHolder, ApiRef } from '@backstage/core-plugin-api';
import { routeResolutionApiRef } from '@backstage/frontend-plugin-api';
import { entityRouteRef } from '@backstage/plugin-catalog-react';
import { BUIProvider } from '@backstage/ui';
import { StylesProvider } from '@material-ui/core/styles';
import { act, fireEvent, render, screen } from '@testing-library/react';
import { RiggerClient } from '@rigger/backstage-plugin-common';
import { serve, type Handler } from '@rigger/testing';
import { riggerApiRef } from '../api';
import { batchRouteRef, resourceRouteRef, rootRouteRef, runRouteRef } from '../routes';

const paths = new Map<unknown, (params: Record<string, string>) => string>([
  [rootRouteRef, () => '/rigger'],
  [runRouteRef, ({ id }) => `/rigger/runs/${id}`],
  [batchRouteRef, ({ id }) => `/rigger/batches/${id}`],
  [resourceRouteRef, ({ id }) => `/rigger/resources/${id}`],
  [entityRouteRef, ({ namespace, kind, name }) => `/catalog/${namespace}/${kind}/${name}`],
]);

interface Setting {
  /** What Rigger answers, over real HTTP. */
  routes?: Record<string, Handler>;
  /** The page's address. */
  at?: string;
  /** Those of Backstage's APIs that the component needs. */
  apis?: [ApiRef<unknown>, unknown][];
}

/** Renders a component as the portal would, with a local server in Rigger's place. */
export async function show(element: ReactNode, { routes = {}, at = '/', apis = [] }: Setting = {}) {
  const server = await serve(routes);
  const known = new Map<string, unknown>([
    [riggerApiRef.id, new RiggerClient({ baseUrl: server.url })],
    [routeResolutionApiRef.id, { resolve: (ref: unknown) => paths.get(ref) }],
    ...apis.map(([ref, api]) => [ref.id, api] as const),
  ]);
  const holder: ApiHolder = { get: <T,>(ref: ApiRef<T>) => known.get(ref.id) as T | undefined };

  let address = at;
  let navigate: NavigateFunction;
  function AddressBar() {
    const { pathname, search } = useLocation();
    address = pathname + search;
    navigate = useNavigate();
    return null;
  }
  render(
    <ApiProvider apis={holder}>
      <MemoryRouter
        initialEntries={[at]}
        future={{ v7_startTransition: false, v7_relativeSplatPath: false }}
      >
        <AddressBar />
        {/* jsdom lays nothing out, but would match every rule against each element that a test looks at. */}
        <StylesProvider disableGeneration>
          <BUIProvider>{element}</BUIProvider>
        </StylesProvider>
      </MemoryRouter>
    </ApiProvider>,
  );
  return {
    ...server,
    address: () => address,
    go: (to: string) => act(() => navigate(to)),
    back: () => act(() => navigate(-1)),
  };
}

/** Replaces the text of the field with that label. */
export function fill(label: string, value: string) {
  fireEvent.change(screen.getByLabelText(label), { target: { value } });
}

export async function press(name: string) {
  fireEvent.click(await screen.findByRole('button', { name }));
}
