import { createBackend } from '@backstage/backend-defaults';
import signIn from './signIn';

const backend = createBackend();

backend.add(import('@backstage/plugin-app-backend'));
backend.add(import('@backstage/plugin-auth-backend'));
backend.add(import('@backstage/plugin-catalog-backend'));
backend.add(import('@backstage/plugin-catalog-backend-module-logs'));
backend.add(import('@backstage/plugin-catalog-backend-module-scaffolder-entity-model'));
backend.add(import('@backstage/plugin-mcp-actions-backend'));
backend.add(import('@backstage/plugin-notifications-backend'));
backend.add(import('@backstage/plugin-scaffolder-backend'));
backend.add(import('@backstage/plugin-signals-backend'));

backend.add(import('@rigger/backstage-plugin-backend'));
backend.add(import('@rigger/backstage-plugin-catalog-backend-module'));
backend.add(import('@rigger/backstage-plugin-scaffolder-backend-module'));

backend.add(signIn);

backend.start();
