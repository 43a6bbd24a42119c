import type { ProgramCall } from '../../project/abilities/commands.ts';
import type { Context, Database, TestDatabases } from '../../project/abilities/test-databases.ts';
import { optionValues } from '../../servers/script-calls.ts';
import { databasesIn } from '../../workflows/test-databases/database.ts';
import { envValue } from '../php/framework-app.ts';
import {
  APPLY_PHPUNIT_SETTINGS,
  askPhp,
  connectionsNamedIn,
  PHP_TEST_RUNNER,
  phpunitConfig,
} from '../php/test-environment.ts';
import { systemFile } from './index.ts';

const PREPARES = /^spark (?:migrate(?!:status)|db:seed)/;
const NAMES_GROUP = /(?:DBGroup\s*=|(?:connect|forge|setGroup)\()\s*/;
const BOOTSTRAP = 'Test/bootstrap.php';

/** The framework's test bootstrap loads the config and connects to nothing. An ENVIRONMENT that is set first stays. */
const PROBE = String.raw`
  ${APPLY_PHPUNIT_SETTINGS}
  if (isset($input['environment'])) define('ENVIRONMENT', $input['environment']);
  require $input['bootstrap'];
  $config = config('Database');
  $default = ENVIRONMENT === 'testing' ? 'tests' : $config->defaultGroup;
  $rows = [];
  foreach (get_object_vars($config) as $group => $own) {
    if (!is_array($own) || !isset($own['DBDriver'])) continue;
    $url = strpos($own['DSN'] ?? '', '://') ? parse_url($own['DSN']) : [];
    $driver = $url['scheme'] ?? $own['DBDriver'];
    $name = isset($url['path']) ? rawurldecode(substr($url['path'], 1)) : $own['database'] ?? '';
    if (stripos($driver, 'sqlite') !== false && !in_array($name, ['', ':memory:'], true)) {
      $name = $fileName(strpos($name, DIRECTORY_SEPARATOR) === false ? WRITEPATH . $name : $name);
    }
    $rows[] = [
      'connection' => $group,
      'driver' => $driver,
      'name' => $name,
      'host' => $url['host'] ?? $own['hostname'] ?? '',
      'port' => $url['port'] ?? $own['port'] ?? '',
      'user' => isset($url['user']) ? rawurldecode($url['user']) : $own['username'] ?? '',
      'password' => isset($url['pass']) ? rawurldecode($url['pass']) : $own['password'] ?? '',
      'schema' => $own['schema'] ?? '',
      'isDefault' => $group === $default,
    ];
  }
  $found['databases'] = $rows;`;

/** Without a run, development's. A group is in use if it is the default, or if the code names it. */
async function groupsInUse(context: Context, run?: ProgramCall): Promise<Database[] | undefined> {
  const { pkg } = context;
  const isTest = run !== undefined && !PREPARES.test(run.words.join(' '));
  const given = run?.env.CI_ENVIRONMENT ?? envValue(pkg, 'CI_ENVIRONMENT') ?? 'production';
  const start = isTest
    ? { settings: (await phpunitConfig(run)).settings }
    : { environment: !run && given === 'testing' ? 'development' : given };
  const { databases } = await askPhp(
    context,
    PROBE,
    { ...start, bootstrap: `./${systemFile(pkg, BOOTSTRAP)}` },
    run?.env,
  );
  if (databases === undefined) return undefined;
  const all = databasesIn(pkg, databases);
  const [asked] = optionValues(isTest ? [] : (run?.words ?? []), /^-g$/);
  if (asked) return all.filter(({ connection }) => connection === asked);
  const others = all
    .filter(({ isDefault, connection }) => !isDefault && connection !== 'tests')
    .map(({ connection }) => connection);
  const named = connectionsNamedIn(pkg, isTest ? ['app', 'tests'] : ['app'], others, NAMES_GROUP);
  return all.filter(({ isDefault, connection }) => isDefault || [...named, context.wanted].includes(connection));
}

/** There is no `isolate`: CodeIgniter's .env beats a real variable. */
export const codeigniterDatabases: TestDatabases = {
  applies: (pkg) => pkg.uses('codeigniter') && systemFile(pkg, BOOTSTRAP) !== undefined,
  testedBy: PHP_TEST_RUNNER,
  preparedBy: PREPARES,
  usualCall: ['phpunit'],
  ofDevelopment: (context) => groupsInUse(context),
  ofTests: async (context, run) => (await groupsInUse(context, run)) ?? [],

  advice({ connection, isDefault }, { words }) {
    if (words[0] === 'spark') return 'Take that command out of the script: DatabaseTestTrait migrates the tests group.';
    if (isDefault) return 'Give database.tests.database another name in .env or the PHPUnit config.';
    return `Code names that group, as in $DBGroup = '${connection}'. Remove that, or add <env name="database.${connection}.database" value="…"/> to the PHPUnit config.`;
  },
};

export default [codeigniterDatabases];
