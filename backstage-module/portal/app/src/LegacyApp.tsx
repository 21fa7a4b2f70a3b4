import { createApp } from '@backstage/app-defaults';
import { AppRouter, FlatRoutes } from '@backstage/core-app-api';
import { AlertDisplay, SignInPage } from '@backstage/core-components';
import { configApiRef, createApiFactory } from '@backstage/core-plugin-api';
import { ScmIntegrationsApi, scmIntegrationsApiRef } from '@backstage/integration-react';
import { CatalogEntityPage, CatalogIndexPage, EntityLayout } from '@backstage/plugin-catalog';
import { ScaffolderPage } from '@backstage/plugin-scaffolder';
import { ScaffolderFieldExtensions } from '@backstage/plugin-scaffolder-react';
import {
  EntityRiggerCard,
  EntityRiggerContent,
  isRiggerAvailable,
  RiggerEnvironmentFieldExtension,
  RiggerFormFieldExtension,
  RiggerHistoryRedirect,
  RiggerInstanceTypeFieldExtension,
  RiggerNameFieldExtension,
  RiggerPage,
  RiggerRegionFieldExtension,
  RiggerTaskPages,
} from '@rigger/backstage-plugin';
import { Route } from 'react-router-dom';

const app = createApp({
  apis: [
    createApiFactory({
      api: scmIntegrationsApiRef,
      deps: { config: configApiRef },
      factory: ({ config }) => ScmIntegrationsApi.fromConfig(config),
    }),
  ],
  components: { SignInPage: props => <SignInPage {...props} providers={['guest']} /> },
});

const Root = app.createRoot(
  <>
    <AlertDisplay />
    <AppRouter>
      <RiggerHistoryRedirect />
      <RiggerTaskPages />
      <FlatRoutes>
        <Route path="/legacy/catalog" element={<CatalogIndexPage initialKind="resource" />} />
        <Route path="/legacy/catalog/:namespace/:kind/:name" element={<CatalogEntityPage />}>
          <EntityLayout>
            <EntityLayout.Route path="/" title="Overview">
              <EntityRiggerCard />
            </EntityLayout.Route>
            <EntityLayout.Route path="/ci-cd" title="CI/CD" if={isRiggerAvailable}>
              <EntityRiggerContent />
            </EntityLayout.Route>
          </EntityLayout>
        </Route>
        <Route path="/legacy/create" element={<ScaffolderPage />}>
          <ScaffolderFieldExtensions>
            <RiggerFormFieldExtension />
            <RiggerNameFieldExtension />
            <RiggerEnvironmentFieldExtension />
            <RiggerRegionFieldExtension />
            <RiggerInstanceTypeFieldExtension />
          </ScaffolderFieldExtensions>
        </Route>
        <Route path="/legacy/rigger" element={<RiggerPage />} />
      </FlatRoutes>
    </AppRouter>
  </>,
);

export const root = <Root />;
