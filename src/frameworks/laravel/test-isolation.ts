import { ToolError } from '../../core/errors.ts';
import { strings, type JsonObject } from '../../core/json.ts';
import { oneLine } from '../../core/text.ts';
import type { ProgramCall } from '../../project/abilities/commands.ts';
import type { Context, Database, Shared, TestDatabases, Variables } from '../../project/abilities/test-databases.ts';
import type { Package } from '../../project/package.ts';
import { inVendor } from '../../project/php/composer-packages.ts';
import { optionValues } from '../../servers/script-calls.ts';
import { objects } from '../../workflows/checks/reading/report-json.ts';
import { databasesIn } from '../../workflows/test-databases/database.ts';
import { envFileVariables, movedVariables, standInText } from '../../workflows/test-databases/variables.ts';
import { envValue } from '../php/framework-app.ts';
import {
  APPLY_PHPUNIT_SETTINGS,
  askPhp,
  connectionsNamedIn,
  PHP_TEST_RUNNER,
  phpunitConfig,
} from '../php/test-environment.ts';
import { autoloadCode, UNCACHED } from './boot.ts';

const PREPARES = /^artisan (?:\S+ )*?(?:migrate(?!:status)|db:(?:seed|wipe)|config:cache|optimize(?!:))/;
const NAMES_CONNECTION = /(?:connection\w*|::on|--database)['"]?\s*(?:\(|=>?)\s*(?:\[[^\]\n]*)?/;
const APP_FOLDERS = ['app', 'database', 'routes', 'src', 'modules', 'Modules'];

/** Boots the app with its connections barred. The config is whole by the time that a provider could fail on that. */
const PROBE = String.raw`
  $_SERVER['argv'] = array_merge(['artisan'], $input['argv'] ?? []);
  foreach ($input['inherited'] ?? [] as $file => $overrides) {
    $factory = $overrides ? 'createUnsafeMutable' : 'createUnsafeImmutable';
    Dotenv\Dotenv::$factory($root, $file)->safeLoad();
  }
  ${APPLY_PHPUNIT_SETTINGS}
  $migrates = $input['migrates'] ?? false;
  foreach (array_merge(['mysql', 'mariadb', 'pgsql', 'sqlsrv'], $migrates ? [] : ['sqlite']) as $driver) {
    Illuminate\Database\Connection::resolverFor($driver, function () use ($driver) {
      throw new RuntimeException("it needs a $driver connection");
    });
  }
  $app = require './bootstrap/app.php';
  try {
    $kernel = $app->make(Illuminate\Contracts\Console\Kernel::class);
    $kernel->bootstrap();
    if ($migrates) $found['migrated'] = $kernel->call('migrate', ['--force' => true]) === 0;
  } catch (Throwable $error) {
    $found['error'] = $error->getMessage();
  }
  $describe = function (array $config) use ($fileName) {
    $rows = [];
    $chosen = [];
    array_walk_recursive($config, function ($value, $key) use (&$chosen) {
      if (is_string($value) && substr($key, -10) === 'connection') $chosen[] = $value;
    });
    foreach ($config['database']['connections'] ?? [] as $name => $own) {
      if (!is_array($own)) continue;
      $own = (new Illuminate\Support\ConfigurationUrlParser)->parseConfiguration($own);
      $own = array_merge($own, $own['write'][0] ?? $own['write'] ?? []);
      $isFile = ($own['driver'] ?? '') === 'sqlite';
      $rows[] = [
        'connection' => $name,
        'driver' => $own['driver'] ?? '',
        'name' => $isFile && !empty($own['database']) ? $fileName($own['database']) : $own['database'] ?? '',
        'host' => ((array) ($own['host'] ?? ''))[0] ?? '',
        'port' => $own['port'] ?? '',
        'socket' => $own['unix_socket'] ?? '',
        'user' => $own['username'] ?? '',
        'password' => $own['password'] ?? '',
        'tls' => $own['sslmode'] ?? '',
        'schema' => implode(',', (array) ($own['search_path'] ?? $own['schema'] ?? [])),
        'isDefault' => $name === ($config['database']['default'] ?? null),
        'isChosen' => in_array($name, $chosen, true),
      ];
    }
    return $rows;
  };
  if ($app->bound('config') && $app['config']->has('database')) $found['databases'] = $describe($app['config']->all());
  if (isset($found['databases'], $input['cache']) && is_file($input['cache'])) {
    array_push($found['databases'], ...$describe(require $input['cache']));
  }`;

const ask = (context: Context, input: JsonObject, env: Variables): Promise<JsonObject> =>
  askPhp(context, autoloadCode(context.pkg) + PROBE, input, env);

const isDusk = ({ words }: ProgramCall): boolean => words[0] === 'artisan' && words[1]?.startsWith('dusk') === true;
const prepares = ({ words }: ProgramCall): boolean => PREPARES.test(words.join(' '));
const configOf = (run: ProgramCall): ReturnType<typeof phpunitConfig> =>
  phpunitConfig(run, isDusk(run) ? ['phpunit.dusk.xml', 'phpunit.dusk.xml.dist'] : undefined);

/** The config lists a connection for every driver. Only the default, and those that something names, are in use. */
function inUse(pkg: Package, rows: unknown, folders: string[], asked: string[] = []): Database[] {
  const chosen = objects(rows).flatMap((row) => (row.isChosen ? strings([row.connection]) : []));
  const all = databasesIn(pkg, rows);
  const isKnown = ({ connection, isDefault }: Database): boolean =>
    isDefault || [...chosen, ...asked].includes(connection);
  const others = all.filter((one) => !isKnown(one)).map(({ connection }) => connection);
  const named = connectionsNamedIn(pkg, folders, others, NAMES_CONNECTION);
  return all.filter((one) => isKnown(one) || named.includes(one.connection));
}

/** How the process that reaches the database starts. Artisan hands the variables of some env files down to PHPUnit. */
async function startOf(run: ProgramCall): Promise<JsonObject> {
  const { pkg, words } = run;
  const [name] = words[0] === 'artisan' ? optionValues(words, /^--env$/) : [];
  if (prepares(run)) return { argv: name ? [`--env=${name}`] : [] };
  const { settings } = await configOf(run);
  const loaded = pkg.first(`.env.${name}`) ?? '.env';
  if (!isDusk(run)) return { settings, inherited: name ? { [loaded]: false } : {} };
  const own = pkg.first(`.env.dusk.${name ?? envValue(pkg, 'APP_ENV')}`, '.env.dusk');
  return { settings, inherited: { [loaded]: false, ...(own && { [own]: true }) } };
}

/** A second connection is moved through the variables that name its database. */
function variablesFor(pkg: Package, shared: Shared): Variables {
  const { database, file } = shared;
  if (database.isDefault) return { DB_CONNECTION: 'sqlite', DB_DATABASE: file, DB_URL: '', DATABASE_URL: '' };
  const { DB_DATABASE: _, ...others } = envFileVariables(pkg, ['.env', '.env.testing']);
  return movedVariables(pkg, others, shared);
}

export const laravelDatabases: TestDatabases = {
  applies: (pkg) => pkg.uses('laravel') && pkg.has(inVendor(pkg, 'autoload.php')),
  testedBy: new RegExp(`${PHP_TEST_RUNNER.source}|^artisan (?:-\\S+ )*(?:test|dusk(?::fails)?)(?: |$)`),
  preparedBy: PREPARES,
  keptBy: /^artisan (?:\S+ )*?(?:(?:config|route|event):cache|optimize(?!:))/,
  usualCall: ['phpunit'],
  scratchFolder: 'storage/framework/testing',

  /** A cached config, or a variable that is already set, would win over phpunit.xml. */
  async variables(run) {
    const { settings } = await configOf(run);
    const named = prepares(run) ? [] : settings.filter(({ kind, name }) => kind !== 'const' && /^\w+$/.test(name));
    return { ...Object.fromEntries(named.map(({ name }) => [name, undefined])), ...UNCACHED };
  },

  async ofDevelopment(context) {
    const { databases } = await ask(context, { cache: 'bootstrap/cache/config.php' }, UNCACHED);
    return databases === undefined ? undefined : inUse(context.pkg, databases, APP_FOLDERS, strings([context.wanted]));
  },

  async ofTests(context, run) {
    const { databases } = await ask(context, await startOf(run), run.env);
    return inUse(context.pkg, databases, [...APP_FOLDERS, 'tests'], optionValues(run.words, /^--database$/));
  },

  isolate(context, shared, runs) {
    // Dusk's browser talks to a server that is running already.
    if (runs.some(isDusk)) return undefined;
    const isEmpty = ({ database, isCopy }: Shared): boolean => database.isDefault && !isCopy;
    return {
      env: shared.map((one) => variablesFor(context.pkg, one)),
      given: shared.map((one) => (isEmpty(one) ? 'a temporary SQLite database' : standInText(one))),
      // Tests that took the development database as they found it expect its tables.
      async prepare(run) {
        if (!shared.some(isEmpty)) return;
        const { migrated, error } = await ask(context, { ...(await startOf(run)), migrates: true }, run.env);
        const cause = typeof error === 'string' ? ` (${oneLine(error, 160)})` : '';
        if (!migrated) throw new ToolError(`SQLite cannot stand in, since the migrations fail on it${cause}.`);
      },
    };
  },

  advice({ isDefault }, run) {
    if (isDusk(run)) return 'Name another DB_DATABASE in .env.dusk.local.';
    if (prepares(run)) return 'Give that command --env=testing, and name another DB_DATABASE in .env.testing.';
    const cached = run.isRelayed && run.pkg.has('bootstrap/cache/config.php') ? ', and run artisan config:clear' : '';
    const variables = isDefault ? 'another DB_DATABASE and an empty DB_URL' : 'another database for that connection';
    return `Set ${variables} in the PHPUnit config; config/database.php must take it from env()${cached}.`;
  },
};

export default [laravelDatabases];
