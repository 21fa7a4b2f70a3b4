import {
  ApiBlueprint,
  AppRootElementBlueprint,
  createFrontendPlugin,
  PageBlueprint,
} from '@backstage/frontend-plugin-api';
import { EntityCardBlueprint, EntityContentBlueprint } from '@backstage/plugin-catalog-react/alpha';
import { createFormField, FormFieldBlueprint } from '@backstage/plugin-scaffolder-react/alpha';
import { RiServerLine } from '@remixicon/react';
import { riggerApiFactory } from './api';
import { isRiggerAvailable } from './entity';
import { environmentField, formField, instanceTypeField, nameField, regionField } from './fields';
import { batchRouteRef, resourceRouteRef, rootRouteRef, runRouteRef } from './routes';
import { HistoryRedirect } from './run/HistoryRedirect';
import { TaskPages } from './task/TaskPages';

const api = ApiBlueprint.make({ params: define => define(riggerApiFactory) });

const page = PageBlueprint.make({
  params: {
    path: '/rigger',
    routeRef: rootRouteRef,
    loader: () => import('./Router').then(({ Router }) => <Router />),
  },
});

const tab = EntityContentBlueprint.make({
  name: 'runs',
  params: {
    path: 'ci-cd',
    title: 'CI/CD',
    filter: isRiggerAvailable,
    loader: () => import('./run/RunsTab').then(({ RunsTab }) => <RunsTab />),
  },
});

const card = EntityCardBlueprint.make({
  name: 'overview',
  params: {
    type: 'content',
    filter: isRiggerAvailable,
    loader: () => import('./resource/OverviewCard').then(({ OverviewCard }) => <OverviewCard />),
  },
});

const siblings = EntityCardBlueprint.make({
  name: 'environments',
  params: {
    type: 'content',
    filter: isRiggerAvailable,
    loader: () => import('./service/SiblingsCard').then(({ SiblingsCard }) => <SiblingsCard />),
  },
});

const resources = EntityCardBlueprint.make({
  name: 'resources',
  params: {
    type: 'content',
    filter: { kind: { $in: ['component', 'system'] } },
    loader: () => import('./service/ResourcesCard').then(({ ResourcesCard }) => <ResourcesCard />),
  },
});

const history = AppRootElementBlueprint.make({
  name: 'history-redirect',
  params: { element: <HistoryRedirect /> },
});

const tasks = AppRootElementBlueprint.make({
  name: 'task-pages',
  params: { element: <TaskPages /> },
});

const fields = Object.entries({
  form: formField,
  name: nameField,
  environment: environmentField,
  region: regionField,
  'instance-type': instanceTypeField,
}).map(([name, field]) =>
  FormFieldBlueprint.make({ name, params: { field: async () => createFormField(field) } }),
);

/** The fleet page, the CI/CD tab, the Overview cards and the form fields. */
export default createFrontendPlugin({
  pluginId: 'rigger',
  title: 'Rigger',
  icon: <RiServerLine />,
  routes: {
    root: rootRouteRef,
    run: runRouteRef,
    batch: batchRouteRef,
    resource: resourceRouteRef,
  },
  extensions: [api, page, tab, card, siblings, resources, history, tasks, ...fields],
});
