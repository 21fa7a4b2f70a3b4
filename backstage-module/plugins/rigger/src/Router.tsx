import { Route, Routes } from 'react-router-dom';
import { PluginHeader } from '@backstage/ui';
import { RiServerLine } from '@remixicon/react';
import { FleetPage } from './fleet/FleetPage';
import { runRouteRef } from './routes';
import { RunPage } from './run/RunPage';

export function Router() {
  return (
    <Routes>
      <Route path={runRouteRef.path} element={<RunPage />} />
      <Route path="/:section?" element={<FleetPage />} />
    </Routes>
  );
}

/** Adds the header that the new frontend system gives every page. */
export function LegacyRouter() {
  return (
    <>
      <PluginHeader title="Rigger" icon={<RiServerLine />} />
      <Router />
    </>
  );
}
