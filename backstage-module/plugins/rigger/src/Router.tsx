import { Route, Routes } from 'react-router-dom';
import { PluginHeader } from '@backstage/ui';
import { RiServerLine } from '@remixicon/react';
import { BatchPage } from './batch/BatchPage';
import { FleetPage } from './fleet/FleetPage';
import { LoginPage } from './login/LoginPage';
import { useLegible } from './parts/useLegible';
import { ResourcePage } from './resource/ResourcePage';
import { batchRouteRef, resourceRouteRef, runRouteRef } from './routes';
import { RunPage } from './run/RunPage';

export function Router() {
  return (
    <div className={useLegible()} style={{ display: 'contents' }}>
      <Routes>
        <Route path={runRouteRef.path} element={<RunPage />} />
        <Route path={batchRouteRef.path} element={<BatchPage />} />
        <Route path={resourceRouteRef.path} element={<ResourcePage />} />
        <Route path="/login" element={<LoginPage />} />
        <Route path="/:section?" element={<FleetPage />} />
      </Routes>
    </div>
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
