// Starts the portal from its TypeScript sources, so that only the frontend needs a build.
const { join } = require('node:path');

process.env.NODE_ENV ??= 'production';
process.argv.push('--config', join(__dirname, 'app-config.yaml'));
if (process.env.GITHUB_URL) {
  process.env.GITHUB_HOST = new URL(process.env.GITHUB_URL).host;
  process.argv.push('--config', join(__dirname, 'app-config.github.yaml'));
} else {
  process.env.GITEA_HOST = new URL(process.env.GITEA_URL).host;
}

require('@backstage/cli/config/nodeTransform.cjs');
require('./backend/src');
