import path from 'node:path';
import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import { entriesOf } from '../../core/files.ts';
import { clip, lines } from '../../core/text.ts';
import { Folder } from '../../project/folder.ts';
import type { Package } from '../../project/package.ts';
import { composerVersion, isInstalled } from '../../project/php/composer-packages.ts';
import { runScript } from '../../project/php/php.ts';
import { changeComposerPackages } from '../php/composer-change.ts';
import { systemFile } from './index.ts';
import { runSpark } from './spark.ts';

export interface ShieldSetup {
  version?: string;
  /** Whether this call installed the package. */
  installed: boolean;
  files: string[];
  migrated: boolean;
  notes: string[];
}

const SHIELD = 'codeigniter4/shield';
const SETUP_DEADLINE_MS = 120_000;

// Boots as spark does. On a closed stdin shield:setup asks for ever, so its questions are answered by their text:
// overwrite nothing, leave the sender's address, and leave migrating to us, who can tell whether it worked.
const SETUP = String.raw`
  define('FCPATH', getcwd() . DIRECTORY_SEPARATOR . 'public' . DIRECTORY_SEPARATOR);
  chdir(FCPATH);
  require FCPATH . '../app/Config/Paths.php';
  $paths = new Config\Paths();
  require $paths->systemDirectory . '/Boot.php';
  $boot = new class extends CodeIgniter\Boot {
    protected static function runCommand(CodeIgniter\CLI\Console $console): int {
      $setup = new class(service('logger'), service('commands')) extends CodeIgniter\Shield\Commands\Setup {
        protected function prompt(string $field, $options = null, $validation = null): string {
          if (preg_match('/Overwrite\?|Do you set now\?|migrate --all/', $field)) return 'n';
          throw new RuntimeException('shield:setup asks a question that needs a person: ' . trim($field));
        }
      };
      $setup->run([]);
      return 0;
    }
  };
  exit($boot::bootSpark($paths));`;

/** The files that setting up may change, by their path in the workspace. */
function configTexts(pkg: Folder): Map<string, string | undefined> {
  const configs = entriesOf(path.join(pkg.dir.absolute, 'app/Config')).map(({ name }) => `app/Config/${name}`);
  const files = ['composer.json', 'app/Controllers/BaseController.php', ...configs];
  return new Map(files.map((file) => [path.posix.join(pkg.dir.relative, file), pkg.text(file)]));
}

export async function setUpShield(app: App, pkg: Package, call: Call): Promise<ShieldSetup> {
  if (!systemFile(pkg, 'Boot.php')) {
    throw new ToolError('This needs CodeIgniter 4.5 or later. Upgrade, or run php spark shield:setup in a terminal.');
  }
  const before = configTexts(pkg);
  const installed = !isInstalled(pkg, SHIELD);
  if (installed)
    await changeComposerPackages(app, pkg, { packages: [`${SHIELD}:^1.1`], dev: false, remove: false }, call);

  const setup = await runScript(app, pkg, { code: SETUP, timeoutMs: SETUP_DEADLINE_MS }, call);
  const now = new Folder(pkg.workspace, pkg.dir);
  if (!setup.ok || !now.has('app/Config/Auth.php')) {
    throw new ToolError(lines(`shield:setup failed (${setup.job.state}):`, clip(setup.printed, 1500)));
  }
  const migration = await runSpark(app, pkg, { command: 'migrate', args: ['--all'] }, call);
  const hasRoutes = now.text('app/Config/Routes.php')?.includes("service('auth')->routes(");
  const hasSender = !/\$fromEmail\s*= ''/.test(now.text('app/Config/Email.php') ?? '');
  const notes = [
    ...(migration.ok
      ? []
      : [`Migrating failed; once repaired, call spark migrate --all:\n${clip(migration.output, 800)}`]),
    ...(hasRoutes
      ? []
      : ["Add service('auth')->routes($routes); to app/Config/Routes.php: Shield found no place for it."]),
    ...(hasSender ? [] : ['To send mail, set $fromEmail and $fromName in app/Config/Email.php.']),
  ];
  return {
    version: composerVersion(now, SHIELD),
    installed,
    files: [...configTexts(now)].flatMap(([file, text]) => (before.get(file) === text ? [] : file)),
    migrated: migration.ok,
    notes,
  };
}
