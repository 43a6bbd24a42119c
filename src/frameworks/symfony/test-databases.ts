import type { JsonObject } from '../../core/json.ts';
import type { Context, Database, TestDatabases, Variables } from '../../project/abilities/test-databases.ts';
import { inVendor, isInstalled } from '../../project/php/composer-packages.ts';
import { phpString } from '../../project/php/php.ts';
import { optionValues } from '../../servers/script-calls.ts';
import { databasesIn } from '../../workflows/test-databases/database.ts';
import { envFileVariables, movedVariables, standInText } from '../../workflows/test-databases/variables.ts';
import { APPLY_PHPUNIT_SETTINGS, askPhp, PHP_TEST_RUNNER, phpunitConfig } from '../php/test-environment.ts';

const PREPARES = /^console (?:\S+ )*?(?:d(?:octrine)?:(?:[df]\w*:|m\w*:[me]|s\w*:[cdu])|(?:hautelook|foundry):)/;
const ENV_FILES = ['.env', '.env.local', '.env.test', '.env.test.local'];

/** Doctrine's connections are lazy, and their parameters are final: the URL is read and `dbname_suffix` is added. */
const PROBE = String.raw`
  ${APPLY_PHPUNIT_SETTINGS}
  if (isset($input['environment'])) $_SERVER['APP_ENV'] = $_ENV['APP_ENV'] = $input['environment'];
  if ($input['loadsEnv'] && class_exists(Symfony\Component\Dotenv\Dotenv::class) && (is_file('.env') || is_file('.env.dist'))) {
    (new Symfony\Component\Dotenv\Dotenv)->bootEnv("$root/.env");
  }
  $class = $_ENV['KERNEL_CLASS'] ?? $_SERVER['KERNEL_CLASS'] ?? 'App\Kernel';
  if (!class_exists($class)) exit;
  $debug = (bool) ($_ENV['APP_DEBUG'] ?? $_SERVER['APP_DEBUG'] ?? true);
  $kernel = new $class($_ENV['APP_ENV'] ?? $_SERVER['APP_ENV'] ?? $input['usualEnvironment'], $debug);
  $kernel->boot();
  $rows = [];
  $doctrine = $kernel->getContainer()->has('doctrine') ? $kernel->getContainer()->get('doctrine') : null;
  foreach ($doctrine ? $doctrine->getConnections() : [] as $name => $connection) {
    $own = array_merge($connection->getParams(), $connection->getParams()['primary'] ?? []);
    $driver = $own['driver'] ?? $own['driverClass'] ?? '';
    $file = empty($own['path']) ? '' : $fileName($own['path']);
    $rows[] = [
      'connection' => $name,
      'driver' => $driver,
      'name' => stripos($driver, 'sqlite') === false ? $own['dbname'] ?? '' : $file,
      'host' => $own['host'] ?? '',
      'port' => $own['port'] ?? '',
      'socket' => $own['unix_socket'] ?? '',
      'user' => $own['user'] ?? '',
      'password' => $own['password'] ?? '',
      'tls' => $own['sslmode'] ?? '',
      'isDefault' => $name === $doctrine->getDefaultConnectionName(),
    ];
  }
  $found['databases'] = $rows;`;

async function ask(context: Context, input: JsonObject, env?: Variables): Promise<Database[] | undefined> {
  const autoload = `require ${phpString(`./${inVendor(context.pkg, 'autoload.php')}`)};`;
  const { databases } = await askPhp(
    context,
    autoload + PROBE,
    { loadsEnv: true, usualEnvironment: 'dev', ...input },
    env,
  );
  return databases === undefined ? undefined : databasesIn(context.pkg, databases);
}

export const symfonyDatabases: TestDatabases = {
  applies: (pkg) => pkg.uses('symfony') && isInstalled(pkg, 'doctrine/doctrine-bundle'),
  testedBy: PHP_TEST_RUNNER,
  preparedBy: PREPARES,
  usualCall: ['phpunit'],
  scratchFolder: 'var',

  // A shell that is set up for tests does not make their database development's.
  ofDevelopment: (context) => ask(context, {}, process.env.APP_ENV === 'test' ? { APP_ENV: undefined } : {}),

  async ofTests(context, run) {
    if (PREPARES.test(run.words.join(' '))) {
      return (await ask(context, { environment: optionValues(run.words, /^(?:-e|--env)$/)[0] }, run.env)) ?? [];
    }
    // The tests' bootstrap file is what loads .env. It is not run, since it often rebuilds the database.
    const { settings, bootstrap = 'autoload.php' } = await phpunitConfig(run);
    const input = { settings, loadsEnv: !bootstrap.endsWith('autoload.php'), usualEnvironment: 'test' };
    return (await ask(context, input, run.env)) ?? [];
  },

  isolate({ pkg }, shared) {
    if (shared.some(({ database }) => database.isDefault && database.kind !== 'sqlite')) return undefined;
    const urls = Object.entries({ ...envFileVariables(pkg, ENV_FILES), ...process.env }).map(
      ([key, value]): [string, string | undefined] => [
        key,
        value?.replace('%kernel.project_dir%', () => pkg.dir.absolute),
      ],
    );
    const moved = shared.map((one) =>
      one.database.isDefault
        ? { DATABASE_URL: `sqlite:///${one.file}` }
        : movedVariables(pkg, Object.fromEntries(urls), one),
    );
    return { env: moved, given: shared.map(standInText) };
  },

  advice({ kind }, { words }) {
    if (words[0] === 'console') return 'Give that command --env=test, with a database of its own.';
    return kind === 'sqlite'
      ? "Name another file in .env.test; Doctrine's dbname_suffix does nothing on SQLite."
      : 'Set dbname_suffix under when@test in config/packages/doctrine.yaml, and APP_ENV=test in the PHPUnit config.';
  },
};

export default [symfonyDatabases];
