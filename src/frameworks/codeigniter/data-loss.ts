import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { strings, type JsonObject } from '../../core/json.ts';
import { counted, listed } from '../../core/text.ts';
import type { ConsoleCall } from '../../project/abilities/commands.ts';
import type { Package } from '../../project/package.ts';
import { runScript } from '../../project/php/php.ts';
import { erasingConsequence, optionValues } from '../php/command-policy.ts';
import { erasedBy, phpFilesIn, seederFiles } from '../php/erasures.ts';
import { sparkPolicy } from './spark.ts';

/** Boots as spark does, and chooses migrations as its migrate and migrate:rollback commands do. */
const MIGRATIONS = String.raw`
  define('FCPATH', getcwd() . '/public/');
  require './app/Config/Paths.php';
  $paths = new Config\Paths();
  require $paths->systemDirectory . '/Boot.php';
  $boot = new class extends CodeIgniter\Boot {
    protected static function runCommand($console): int { return 0; }
  };
  $boot::bootSpark($paths);
  $runner = service('migrations');
  $db = db_connect($input['group'] ?: null);
  $ran = $db->tableExists(config('Migrations')->table) ? $runner->setNamespace(null)->getHistory('') : [];
  $files = array_column($runner->setNamespace($input['namespace'])->findMigrations(), 'path', 'uid');
  $kept = $input['batch'] ?? max([0, ...array_column($ran, 'batch')]) - 1;
  $isFilled = fn ($table) => $db->tableExists($db->prefixTable($table), false) && $db->table($table)->countAllResults() > 0;
  $answer([
    'ran' => array_column($ran, 'class'),
    'pending' => array_values(array_diff_key($files, array_flip(array_map([$runner, 'getObjectUid'], $ran)))),
    'undone' => array_map('class_basename', array_column(array_filter($ran, fn ($one) => $one->batch > $kept), 'class')),
    'filled' => array_values(array_filter($input['tables'], $isFilled)),
  ]);`;

/** What data the command would delete, if any. It asks the app, so that the answer holds for its database as it is. */
export async function sparkLoss(app: App, pkg: Package, given: ConsoleCall, call: Call): Promise<string | undefined> {
  const { command, args } = given;
  if (args.includes('--help')) return undefined;
  const option = (name: string): string | undefined => optionValues(args, name).at(-1);
  const ask = async (tables: string[] = []): Promise<JsonObject | undefined> => {
    const namespace = option('all') === undefined ? (option('n') ?? 'App') : null;
    const input = { group: option('g') ?? '', namespace, batch: option('b') ? Number(option('b')) : null, tables };
    return (await runScript(app, pkg, { code: MIGRATIONS, input, env: given.env }, call)).answer;
  };
  if (command === 'migrate:rollback') {
    const state = await ask();
    const [undone, ran] = [strings(state?.undone), strings(state?.ran)];
    const which = `${undone.length} of ${counted(ran.length, 'migration')} (${listed(undone, 6)})`;
    const isKnown = undone.length > 0 && option('b') !== '';
    return `roll back ${isKnown ? which : 'migrations'}, deleting the tables and columns that they made, with their data`;
  }
  if (command !== 'migrate' && command !== 'db:seed') return erasingConsequence(sparkPolicy(app), command);

  const state =
    command === 'migrate' ? await ask() : { pending: seederFiles(pkg, 'app/Database/Seeds', args[0] ?? '') };
  const files = state ? strings(state.pending) : phpFilesIn(pkg, 'app/Database/Migrations');
  return erasedBy(pkg, files, (tables) => ask(tables).then((now) => now && strings(now.filled)));
}
