import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { strings, type JsonObject } from '../../core/json.ts';
import { counted, listed } from '../../core/text.ts';
import type { ConsoleCall } from '../../project/abilities/commands.ts';
import type { Package } from '../../project/package.ts';
import { runScript } from '../../project/php/php.ts';
import { abbreviates, erasingConsequence, isAllowed, optionValues } from '../php/command-policy.ts';
import { erasedBy, phpFilesIn, seederFiles } from '../php/erasures.ts';
import { artisanPolicy, listArtisan } from './artisan.ts';
import { bootCode } from './boot.ts';

/** Chooses migrations as the migrate and migrate:rollback commands do. */
const MIGRATIONS = String.raw`
  $migrator = $app['migrator'];
  if ($input['database']) $migrator->setConnection($input['database']);
  [$log, $hasLog] = [$migrator->getRepository(), $migrator->repositoryExists()];
  $files = $migrator->getMigrationFiles($input['paths'] ?: [...$migrator->paths(), $app->databasePath('migrations')]);
  $ran = $hasLog ? $log->getRan() : [];
  $undone = match (true) {
    !$hasLog => [],
    $input['step'] > 0 => $log->getMigrations($input['step']),
    $input['batch'] > 0 => $log->getMigrationsByBatch($input['batch']),
    default => $log->getLast(),
  };
  $db = $app['db']->connection();
  $isFilled = fn ($table) => $db->getSchemaBuilder()->hasTable($table) && $db->table($table)->exists();
  $answer([
    'ran' => $ran,
    'pending' => array_values(array_diff_key($files, array_flip($ran))),
    'undone' => array_column($undone, 'migration'),
    'filled' => array_values(array_filter($input['tables'], $isFilled)),
  ]);`;

/** Artisan expands abbreviations and aliases. For a command that is not one of ours, only the app knows into what. */
async function realName(app: App, pkg: Package, given: string, call: Call): Promise<string> {
  const policy = artisanPolicy(app);
  const known = [...policy.allowed, ...Object.keys(policy.destructive)].map((name) => ({ name, aliases: [] }));
  const isOurs = known.some(({ name }) => name === given) && !app.settings.allowArtisan.includes(given);
  const asksApp = !isOurs && !given.startsWith('make:') && isAllowed(policy, given);
  const commands = asksApp ? await listArtisan(app, pkg, call) : known;
  const meant = (fits: (name: string) => boolean): string[] =>
    commands.filter(({ name, aliases = [] }) => [name, ...aliases].some(fits)).map(({ name }) => name);
  const [exact] = meant((name) => name === given);
  const [only, another] = meant((name) => abbreviates(given, name));
  return exact ?? (another ? undefined : only) ?? given;
}

/** What data the command would delete, if any. It asks the app, so that the answer holds for its database as it is. */
export async function artisanLoss(app: App, pkg: Package, given: ConsoleCall, call: Call): Promise<string | undefined> {
  const { args } = given;
  if (args.includes('--help') || args.includes('-h')) return undefined;
  const command = await realName(app, pkg, given.command, call);
  if (args.includes('--pretend') && /^(?:migrate(?::rollback|:reset)?|model:prune)$/.test(command)) return undefined;

  const option = (name: string): string | undefined => optionValues(args, name).at(-1);
  const ask = async (tables: string[] = []): Promise<JsonObject | undefined> => {
    const [step, batch] = [Number(option('step')) || 0, Number(option('batch')) || 0];
    const input = { database: option('database') ?? '', paths: optionValues(args, 'path'), step, batch, tables };
    const env = { ...given.env, ...(option('env') && { APP_ENV: option('env') }) };
    return (await runScript(app, pkg, { code: bootCode(pkg) + MIGRATIONS, input, env }, call)).answer;
  };
  if (command === 'migrate:rollback') {
    const state = await ask();
    const [undone, ran] = [strings(state?.undone), strings(state?.ran)];
    if (state && undone.length === 0) return undefined;
    const which = `${undone.length} of ${counted(ran.length, 'migration')} (${listed(undone, 6)})`;
    return `roll back ${state ? which : 'migrations'}, deleting the tables and columns that they made, with their data`;
  }
  if (command !== 'migrate' && command !== 'db:seed') return erasingConsequence(artisanPolicy(app), command);

  const state = command === 'migrate' ? await ask() : { pending: [] };
  const pending = state ? strings(state.pending) : phpFilesIn(pkg, 'database/migrations');
  const named = [...optionValues(args, 'class'), ...optionValues(args, 'seeder')];
  const optionless = args.filter(
    (arg, index) => !arg.startsWith('-') && !/^--(?:database|env)$/.test(args[index - 1] ?? ''),
  );
  const seeder = named.at(-1) ?? (command === 'db:seed' ? optionless[0] : undefined) ?? 'DatabaseSeeder';
  const seeders = command === 'db:seed' || args.includes('--seed') ? seederFiles(pkg, 'database/seeders', seeder) : [];
  return erasedBy(pkg, [...pending, ...seeders], (tables) => ask(tables).then((now) => now && strings(now.filled)));
}
