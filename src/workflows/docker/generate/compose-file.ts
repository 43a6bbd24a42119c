import path from 'node:path';
import { ToolError } from '../../../core/errors.ts';
import type { Recipe, ServiceFacts } from '../../../project/abilities/image.ts';
import type { Package } from '../../../project/package.ts';
import { COMPOSE_NAMES } from '../../../servers/containers/compose/files.ts';
import { LOOPBACK } from '../../../servers/containers/guards.ts';
import type { ChangeSet } from '../../../source/edits/change-set.ts';
import { publicNames } from '../public-variables.ts';
import { recipeFor, stageDockerfile, type ImagePlan } from './dockerfile.ts';
import { databaseUrl } from './instructions.ts';

export const PRESET_NAMES = ['postgres', 'mysql', 'redis'] as const;
export type PresetName = (typeof PRESET_NAMES)[number];

interface Preset {
  image: string;
  port: number;
  data: string;
  environment?: Record<string, string>;
  /** Over TCP, since a database first runs on its socket alone while it sets itself up. */
  check: string[];
}

const PASSWORD = '${DB_PASSWORD:-password}';

export const PRESETS: Record<PresetName, Preset> = {
  postgres: {
    image: 'postgres:17',
    port: 5432,
    data: '/var/lib/postgresql/data',
    environment: { POSTGRES_DB: 'app', POSTGRES_USER: 'app', POSTGRES_PASSWORD: PASSWORD },
    check: ['pg_isready', '--host', LOOPBACK, '--username', 'app'],
  },
  mysql: {
    image: 'mysql:8.4',
    port: 3306,
    data: '/var/lib/mysql',
    environment: {
      MYSQL_DATABASE: 'app',
      MYSQL_USER: 'app',
      MYSQL_PASSWORD: PASSWORD,
      MYSQL_RANDOM_ROOT_PASSWORD: '1',
    },
    check: ['mysqladmin', 'ping', '--host', LOOPBACK],
  },
  redis: { image: 'redis:7', port: 6379, data: '/data', check: ['redis-cli', 'ping'] },
};

function presetService(name: PresetName): object {
  const { image, port, data, environment, check } = PRESETS[name];
  return {
    image,
    environment,
    ports: [`${LOOPBACK}:${port}:${port}`],
    volumes: [`${name}-data:${data}`],
    healthcheck: { test: ['CMD', ...check], interval: '2s', retries: 60 },
  };
}

function appService(pkg: Package, image: ImagePlan, facts: ServiceFacts, presets: PresetName[]): object {
  const { port } = image;
  const engine = presets.find((name) => name !== 'redis');
  const login = engine && { engine, port: String(PRESETS[engine].port), name: 'app', password: PASSWORD };
  const environment = {
    ...facts.environment?.(port),
    ...(login && (facts.database ?? databaseUrl)(login)),
    ...(presets.includes('redis') && (facts.redis ?? { REDIS_URL: 'redis://redis:6379' })),
  };
  const context = path.posix.relative(pkg.dir.relative, image.context) || '.';
  const dockerfile = context === '.' ? undefined : path.posix.relative(image.context, image.dockerfile);
  // Compose gives a bare name its value in .env.
  const names = publicNames(pkg);
  const args = names.length > 0 ? names : undefined;
  const readsEnv = pkg.has('.env') && !facts.ignoresEnvFile;
  return {
    build: dockerfile || args ? { context, dockerfile, args } : context,
    init: true,
    ports: [`${LOOPBACK}:${port < 1024 ? 8080 : port}:${port}`],
    ...(readsEnv && { env_file: [{ path: '.env', required: false }] }),
    ...(Object.keys(environment).length > 0 && { environment }),
    ...(presets.length > 0 && {
      depends_on: Object.fromEntries(presets.map((name) => [name, { condition: 'service_healthy' }])),
    }),
  };
}

/** Beside the user's own Dockerfile, it is no error that we could not have written one. */
async function recipeIfKnown(pkg: Package): Promise<Recipe | undefined> {
  try {
    return await recipeFor(pkg);
  } catch (error) {
    if (error instanceof ToolError && pkg.has('Dockerfile')) return undefined;
    throw error;
  }
}

/** The package's own Dockerfile, else a new one, else nothing for a stack that has no recipe. */
function imageOf(changes: ChangeSet, pkg: Package, recipe: Recipe | undefined): ImagePlan | undefined {
  const own = pkg.text('Dockerfile');
  const exposed = Number([...(own ?? '').matchAll(/^\s*EXPOSE\s+(\d+)/gim)].at(-1)?.[1]);
  if (own === undefined) return recipe && stageDockerfile(changes, pkg, recipe);
  return {
    stack: recipe?.stack ?? 'generic',
    port: exposed || (recipe?.port ?? 8080),
    context: (recipe?.context ?? pkg.dir).relative,
    dockerfile: path.posix.join(pkg.dir.relative, 'Dockerfile'),
    notes: exposed ? [] : ['The Dockerfile has no EXPOSE, so check the port of app.'],
  };
}

export function assertNoComposeFile(pkg: Package): void {
  const existing = pkg.first(...COMPOSE_NAMES);
  if (existing) throw new ToolError(`${existing} already exists in ${pkg.name} and is not overwritten. Edit it.`);
}

/** Stages compose.yaml, with the app and these services. */
export async function stageComposeFile(
  changes: ChangeSet,
  pkg: Package,
  wanted: PresetName[],
  staged?: ImagePlan,
): Promise<{ file: string; services: string[]; notes: string[] }> {
  assertNoComposeFile(pkg);
  const presets = [...new Set(wanted)];
  const recipe = await recipeIfKnown(pkg);
  const image = staged ?? imageOf(changes, pkg, recipe);
  if (!image && presets.length === 0) {
    throw new ToolError(`${pkg.name} has no Dockerfile and no known stack. Write a Dockerfile, or name services.`);
  }
  const services = {
    ...(image && { app: appService(pkg, image, recipe?.service ?? {}, presets) }),
    ...Object.fromEntries(presets.map((name) => [name, presetService(name)])),
  };
  const volumes = presets.length > 0 ? Object.fromEntries(presets.map((name) => [`${name}-data`, {}])) : undefined;
  const { stringify } = await import('yaml');
  const file = path.posix.join(pkg.dir.relative, 'compose.yaml');
  changes.create(file, stringify({ services, volumes }, { lineWidth: 0 }));
  const login = presets.some((name) => name !== 'redis')
    ? ['The database and its user are "app". Its password is DB_PASSWORD of .env, else "password".']
    : [];
  return { file, services: Object.keys(services), notes: [...(image?.notes ?? []), ...login] };
}
