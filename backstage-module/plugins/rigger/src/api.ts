import {
  createApiFactory,
  createApiRef,
  discoveryApiRef,
  fetchApiRef,
} from '@backstage/core-plugin-api';
import { RiggerClient } from '@rigger/backstage-plugin-common';

export const riggerApiRef = createApiRef<RiggerClient>({ id: 'plugin.rigger.client' });

/** Calls go through the backend plugin, which passes them on as the signed-in user. */
export const riggerApiFactory = createApiFactory({
  api: riggerApiRef,
  deps: { discovery: discoveryApiRef, fetchApi: fetchApiRef },
  factory: ({ discovery, fetchApi }) =>
    new RiggerClient({ baseUrl: () => discovery.getBaseUrl('rigger'), fetch: fetchApi.fetch }),
});
