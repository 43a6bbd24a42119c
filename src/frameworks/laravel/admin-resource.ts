import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import { sourceFiles } from '../../core/source-files.ts';
import type { Package } from '../../project/package.ts';
import { isInstalled } from '../../project/php/composer-packages.ts';
import { shortName } from '../../source/syntax/php-source.ts';
import { watchWrites, type ConsoleResult } from '../php/console-run.ts';
import { runArtisan } from './artisan.ts';
import { appNamespace, findModel } from './conventions.ts';

interface Panel {
  package: string;
  install: string;
  folder: string;
  command: string;
  fileName(model: string): string;
  args(pkg: Package, model: string): string[];
}

const PANELS = {
  Filament: {
    package: 'filament/filament',
    install:
      'composer_require {packages: ["filament/filament"]}, then in a terminal: php artisan filament:install --panels',
    folder: 'app/Filament',
    command: 'make:filament-resource',
    fileName: (model) => `${shortName(model)}Resource.php`,
    args(pkg, model) {
      const usual = `${appNamespace(pkg)}\\Models\\`;
      if (model.startsWith(usual)) return [model.slice(usual.length), '--generate'];
      return [shortName(model), `--model-namespace=${model.slice(0, model.lastIndexOf('\\'))}`, '--generate'];
    },
  },
  Nova: {
    package: 'laravel/nova',
    install:
      'it needs a licence. Add the Composer repository https://nova.laravel.com, then composer_require {packages: ["laravel/nova"]}, then in a terminal: php artisan nova:install',
    folder: 'app/Nova',
    command: 'nova:resource',
    fileName: (model) => `${shortName(model)}.php`,
    args: (_pkg, model) => [shortName(model), `--model=${model}`],
  },
} satisfies Record<string, Panel>;

export type PanelName = keyof typeof PANELS;

/** Runs an admin panel's own generator, and judges it by the file it should have made. */
export async function generateAdminResource(
  app: App,
  pkg: Package,
  request: { panel: PanelName; model: string },
  call: Call,
): Promise<ConsoleResult> {
  const panel: Panel = PANELS[request.panel];
  if (!isInstalled(pkg, panel.package))
    throw new ToolError(`${request.panel} is not installed. To install it: ${panel.install}`);
  const { className } = findModel(pkg, request.model);
  const folder = pkg.workspace.resolve(panel.folder, pkg.dir);
  const resourceFile = (): string | undefined =>
    [...sourceFiles(pkg.workspace, folder)].find((file) => `/${file}`.endsWith(`/${panel.fileName(className)}`));
  const existing = resourceFile();
  if (existing) throw new ToolError(`${folder.relative}/${existing} already exists, so nothing was changed.`);

  const written = await watchWrites(app, pkg);
  const result = await runArtisan(app, pkg, { command: panel.command, args: panel.args(pkg, className) }, call);
  const isMade = resourceFile() !== undefined;
  const hint = isMade ? result.hint : `No resource was made. If ${request.panel} is not set up yet: ${panel.install}`;
  return { ...result, ok: result.ok && isMade, files: await written(), hint };
}
