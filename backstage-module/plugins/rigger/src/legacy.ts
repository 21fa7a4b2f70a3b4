import {
  createComponentExtension,
  createPlugin,
  createRoutableExtension,
  type ComponentLoader,
} from '@backstage/core-plugin-api';
import {
  createScaffolderFieldExtension,
  type FieldExtensionOptions,
} from '@backstage/plugin-scaffolder-react';
import { riggerApiFactory } from './api';
import { environmentField, formField, instanceTypeField, nameField, regionField } from './fields';
import { batchRouteRef, resourceRouteRef, rootRouteRef, runRouteRef } from './routes';
import { HistoryRedirect } from './run/HistoryRedirect';
import { TaskPages } from './task/TaskPages';

/** The plugin, for a legacy app. */
export const riggerPlugin = createPlugin({
  id: 'rigger',
  apis: [riggerApiFactory],
  routes: {
    root: rootRouteRef,
    run: runRouteRef,
    batch: batchRouteRef,
    resource: resourceRouteRef,
  },
});

function component(name: string, loader: ComponentLoader<() => JSX.Element | null>) {
  return riggerPlugin.provide(createComponentExtension({ name, component: loader }));
}

function field<Value>(options: FieldExtensionOptions<Value>) {
  return riggerPlugin.provide(createScaffolderFieldExtension(options));
}

/** The fleet page and the runs' own pages. Mount it at `/rigger`: the tab and the card link to it. */
export const RiggerPage = riggerPlugin.provide(
  createRoutableExtension({
    name: 'RiggerPage',
    mountPoint: rootRouteRef,
    component: () => import('./Router').then(m => m.LegacyRouter),
  }),
);

/** Leads from the catalog address of a retired resource to its runs. Put it inside `AppRouter`. */
export const RiggerHistoryRedirect = component('RiggerHistoryRedirect', { sync: HistoryRedirect });

/** Keeps a task's page to one stream, and up to date with a run that waits. Put it inside `AppRouter`. */
export const RiggerTaskPages = component('RiggerTaskPages', { sync: TaskPages });

/** The CI/CD tab of an `EntityPage`. */
export const EntityRiggerContent = component('EntityRiggerContent', {
  lazy: () => import('./run/RunsTab').then(m => m.RunsTab),
});

/** The Overview card of an `EntityPage`. */
export const EntityRiggerCard = component('EntityRiggerCard', {
  lazy: () => import('./resource/OverviewCard').then(m => m.OverviewCard),
});

/** The `RiggerForm` field, which is a whole page of a form. */
export const RiggerFormFieldExtension = field(formField);

/** The `RiggerName` form field. */
export const RiggerNameFieldExtension = field(nameField);

/** The `RiggerRegion` form field. */
export const RiggerRegionFieldExtension = field(regionField);

/** The `RiggerInstanceType` form field. */
export const RiggerInstanceTypeFieldExtension = field(instanceTypeField);

/** The `RiggerEnvironment` form field. */
export const RiggerEnvironmentFieldExtension = field(environmentField);

/** The card that shows a resource beside its siblings in other environments. */
export const EntityRiggerEnvironmentsCard = component('EntityRiggerEnvironmentsCard', {
  lazy: () => import('./service/SiblingsCard').then(m => m.SiblingsCard),
});

/** The card that lists the resources of a Component or a System. */
export const EntityRiggerResourcesCard = component('EntityRiggerResourcesCard', {
  lazy: () => import('./service/ResourcesCard').then(m => m.ResourcesCard),
});
