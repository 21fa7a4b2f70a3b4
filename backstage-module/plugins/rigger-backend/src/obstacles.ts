import {
  resolvePackagePath,
  type HttpAuthService,
  type RootConfigService,
} from '@backstage/backend-plugin-api';
import type { RequestHandler } from 'express';
import { readFileSync } from 'node:fs';

/** The catalog backend of Backstage 1.49, the first that can register a location again. */
const LOWEST_CATALOG = '3.5.0';

interface Obstacle {
  message: string;
  hint: string;
}

/** Where Rigger keeps its repositories. */
interface Forge {
  kind: string;
  host: string;
}

/** Lists what keeps Rigger's entities out of the catalog, as far as this backend's setup shows. */
export function findObstacles(
  config: RootConfigService,
  forge?: Forge,
  catalogVersion = installedCatalog(),
): Obstacle[] {
  const obstacles: Obstacle[] = [];
  if (config.getOptionalBoolean('catalog.readonly')) {
    obstacles.push({
      message: 'Backstage has catalog.readonly: true, so the catalog refuses to register entities.',
      hint: 'Set catalog.readonly to false. A permission policy that denies catalog.location.create keeps people from registering, and lets Rigger pass.',
    });
  }
  if (!allowsResources(config)) {
    obstacles.push({
      message: "Backstage's catalog.rules do not allow the kind Resource.",
      hint: 'Add Resource to an allow list in catalog.rules.',
    });
  }
  if (forge && !canRead(config, forge)) {
    obstacles.push({
      message: `Backstage has no credentials for ${forge.host}, where the repositories are private.`,
      hint: `Add that host to integrations.${forge.kind}, with credentials that can read them.`,
    });
  }
  if (catalogVersion && catalogVersion.localeCompare(LOWEST_CATALOG, 'en', { numeric: true }) < 0) {
    obstacles.push({
      message: `@backstage/plugin-catalog-backend is ${catalogVersion}, and Rigger needs ${LOWEST_CATALOG}.`,
      hint: 'Upgrade to Backstage 1.49 or later.',
    });
  }
  return obstacles;
}

function allowsResources(config: RootConfigService): boolean {
  // Without rules the catalog takes only components, APIs and locations.
  return (config.getOptionalConfigArray('catalog.rules') ?? [])
    .flatMap(rule => rule.get<(string | { kind: string })[]>('allow'))
    .some(entry => (typeof entry === 'string' ? entry : entry.kind).toLowerCase() === 'resource');
}

function canRead(config: RootConfigService, { kind, host }: Forge): boolean {
  const integrations = config.getOptionalConfigArray(`integrations.${kind}`) ?? [];
  return integrations.some(
    integration =>
      (integration.getOptionalString('host') ?? 'github.com').toLowerCase() === host &&
      ['token', 'apps', 'password'].some(key => integration.has(key)),
  );
}

/** Undefined if the catalog runs in another backend. */
function installedCatalog(): string | undefined {
  try {
    const manifest = resolvePackagePath('@backstage/plugin-catalog-backend', 'package.json');
    return JSON.parse(readFileSync(manifest, 'utf8')).version;
  } catch {
    return undefined;
  }
}

/** Answers `rigger doctor`, which names its forge in the query if it knows it. */
export function listObstacles(
  config: RootConfigService,
  httpAuth: HttpAuthService,
): RequestHandler {
  return async (req, res) => {
    await httpAuth.credentials(req, { allow: ['service'] });
    const { kind, host } = req.query;
    const named = (kind === 'github' || kind === 'gitea') && typeof host === 'string';
    const forge = named ? { kind, host: host.toLowerCase() } : undefined;
    res.json({ obstacles: findObstacles(config, forge) });
  };
}
