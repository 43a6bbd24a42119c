import { ToolError } from '../../../../core/errors.ts';
import { stringEntries } from '../../../../core/json.ts';
import type { Command } from '../../../../core/runner/command.ts';
import { phpError } from '../../../../errors/logs/php.ts';
import type { CheckContext, Finding } from '../../../../project/abilities/checker.ts';
import type { Package } from '../../../../project/package.ts';
import { composerVersion, inVendor } from '../../../../project/php/composer-packages.ts';
import { phpCommand } from '../../../../project/php/php.ts';
import { assertPhp } from '../../../../servers/containers/php/place.ts';

export const PHP_FILES = /\.php$/;
/** In the order in which PHPUnit looks for them. */
export const PHPUNIT_CONFIGS = ['phpunit.xml', 'phpunit.dist.xml', 'phpunit.xml.dist'];

export function declares(pkg: Package, ...names: string[]): boolean {
  return names.some((name) => composerVersion(pkg, name) !== undefined);
}

/** The project's own copy of a tool, relative to the package. */
export function toolFile({ app, pkg }: CheckContext, name: string): string {
  assertPhp(app, pkg);
  const folder = stringEntries(pkg.json('composer.json')?.config)['bin-dir'] ?? inVendor(pkg, 'bin');
  if (pkg.has(`${folder}/${name}`)) return `${folder}/${name}`;
  throw new ToolError(`${name} is not installed in ${pkg.name}. Call run_install, or add it with composer_require.`);
}

/** Makes the tool's command from its arguments. */
export function tool(context: CheckContext, name: string): (args: string[]) => Command {
  const file = toolFile(context, name);
  // Under a coding agent, Laravel 13's laravel/pao swaps a tool's report for a shortened one of its own.
  return (args) => phpCommand(context.pkg, [file, ...args], { PAO_DISABLE: '1' });
}

/** For a tool without a config file that says where to look. */
export function sourceFolders(pkg: Package): string[] {
  const folders = ['app', 'src', 'lib'].filter((folder) => pkg.has(folder));
  return folders.length > 0 ? folders : ['.'];
}

/** The error that ended PHP before the tool could write its report. */
export function fatalFindings(output: string): Finding[] {
  const lines = output.split('\n');
  const errors = lines.flatMap((_, index) => phpError(lines, index)?.error ?? []);
  const fatal = errors.find(({ message }) => !message.startsWith('Warning: '));
  return fatal ? [{ message: fatal.message, frames: fatal.frames }] : [];
}
