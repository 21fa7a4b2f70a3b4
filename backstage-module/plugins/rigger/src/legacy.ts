import {
  createComponentExtension,
  createPlugin,
  createRoutableExtension,
} from '@backstage/core-plugin-api';
import { createScaffolderFieldExtension } from '@backstage/plugin-scaffolder-react';
import { riggerApiFactory } from './api';
import { environmentField, formField, instanceTypeField, nameField, regionField } from './fields';
import { rootRouteRef, runRouteRef } from './routes';
import { HistoryRedirect } from './run/HistoryRedirect';
import { TaskPages } from './task/TaskPages';

/** The plugin, for a legacy app. */
export const riggerPlugin = createPlugin({
  id: 'rigger',
  apis: [riggerApiFactory],
  routes: { root: rootRouteRef, run: runRouteRef },
});

/** The fleet page and the runs' own pages. Mount it at `/rigger`: the tab and the card link to it. */
export const RiggerPage = riggerPlugin.provide(
  createRoutableExtension({
    name: 'RiggerPage',
    mountPoint: rootRouteRef,
    component: () => import('./Router').then(m => m.LegacyRouter),
  }),
);

/** Leads from the catalog address of a retired resource to its runs. Put it inside `AppRouter`. */
export const RiggerHistoryRedirect = riggerPlugin.provide(
  createComponentExtension({ name: 'RiggerHistoryRedirect', component: { sync: HistoryRedirect } }),
);

/** Keeps a task's page to one stream, and up to date with a run that waits. Put it inside `AppRouter`. */
export const RiggerTaskPages = riggerPlugin.provide(
  createComponentExtension({ name: 'RiggerTaskPages', component: { sync: TaskPages } }),
);

/** The CI/CD tab of an `EntityPage`. */
export const EntityRiggerContent = riggerPlugin.provide(
  createComponentExtension({
    name: 'EntityRiggerContent',
    component: { lazy: () => import('./run/RunsTab').then(m => m.RunsTab) },
  }),
);

/** The Overview card of an `EntityPage`. */
export const EntityRiggerCard = riggerPlugin.provide(
  createComponentExtension({
    name: 'EntityRiggerCard',
    component: { lazy: () => import('./resource/OverviewCard').then(m => m.OverviewCard) },
  }),
);

/** The `RiggerForm` field, which is a whole page of a form. */
export const RiggerFormFieldExtension = riggerPlugin.provide(
  createScaffolderFieldExtension(formField),
);

/** The `RiggerName` form field. */
export const RiggerNameFieldExtension = riggerPlugin.provide(
  createScaffolderFieldExtension(nameField),
);

/** The `RiggerRegion` form field. */
export const RiggerRegionFieldExtension = riggerPlugin.provide(
  createScaffolderFieldExtension(regionField),
);

/** The `RiggerInstanceType` form field. */
export const RiggerInstanceTypeFieldExtension = riggerPlugin.provide(
  createScaffolderFieldExtension(instanceTypeField),
);

/** The `RiggerEnvironment` form field. */
export const RiggerEnvironmentFieldExtension = riggerPlugin.provide(
  createScaffolderFieldExtension(environmentField),
);

/** The card that shows a resource beside its siblings in other environments. */
export const EntityRiggerEnvironmentsCard = riggerPlugin.provide(
  createComponentExtension({
    name: 'EntityRiggerEnvironmentsCard',
    component: { lazy: () => import('./service/SiblingsCard').then(m => m.SiblingsCard) },
  }),
);

/** The card that lists the resources of a Component or a System. */
export const EntityRiggerResourcesCard = riggerPlugin.provide(
  createComponentExtension({
    name: 'EntityRiggerResourcesCard',
    component: { lazy: () => import('./service/ResourcesCard').then(m => m.ResourcesCard) },
  }),
);
