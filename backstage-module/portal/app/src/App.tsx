import { createApp } from '@backstage/frontend-defaults';
import { createFrontendModule } from '@backstage/frontend-plugin-api';
import catalogPlugin from '@backstage/plugin-catalog/alpha';
import notificationsPlugin from '@backstage/plugin-notifications/alpha';
import scaffolderPlugin from '@backstage/plugin-scaffolder/alpha';
import signalsPlugin from '@backstage/plugin-signals/alpha';
import userSettingsPlugin from '@backstage/plugin-user-settings/alpha';
import riggerPlugin from '@rigger/backstage-plugin';
import { sidebar } from './sidebar';
import { signInPage } from './SignIn';

export const root = createApp({
  features: [
    catalogPlugin,
    notificationsPlugin,
    riggerPlugin,
    scaffolderPlugin,
    signalsPlugin,
    userSettingsPlugin,
    createFrontendModule({ pluginId: 'app', extensions: [sidebar, signInPage] }),
  ],
}).createRoot();
