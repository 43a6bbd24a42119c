import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import { entriesOf, statOf } from '../../core/files.ts';
import { didYouMean, lines, listed } from '../../core/text.ts';
import type { Package } from '../../project/package.ts';
import { inVendor, isInstalled } from '../../project/php/composer-packages.ts';
import type { ChangeSet } from '../../source/edits/change-set.ts';
import { assertNoComposeFile } from '../../workflows/docker/generate/compose-file.ts';
import { artisanCommand } from './artisan.ts';

/** The kinds of file that the installer writes, under whatever names this release of it uses. */
const TOUCHED = [/compose.*\.ya?ml$/, /^\.env/, /^phpunit/];

function touchedFiles(app: App, pkg: Package): Map<string, Buffer> {
  const names = entriesOf(pkg.dir.absolute).map(({ name }) => name);
  const files = TOUCHED.flatMap((kind) => names.filter((name) => kind.test(name)))
    .map((name) => app.workspace.writable(name, pkg.dir).absolute)
    .filter((file) => statOf(file)?.isFile());
  return new Map(files.map((file) => [file, readFileSync(file)]));
}

function checkedServices(pkg: Package, wanted: string[]): string[] {
  const known = entriesOf(path.join(pkg.dir.absolute, inVendor(pkg, 'laravel/sail/stubs')))
    .map(({ name }) => path.basename(name, '.stub'))
    .filter((name) => !/compose|devcontainer/.test(name));
  const names = wanted.map((name) => (name === 'postgres' ? 'pgsql' : name));
  const unknown = names.find((name) => !known.includes(name));
  // Should a release keep its stubs elsewhere, the installer still checks the names.
  if (unknown === undefined || known.length === 0) return [...new Set(names)];
  throw new ToolError(`Sail has no service "${unknown}".${didYouMean(unknown, known)} It has: ${listed(known, 30)}.`);
}

/**
 * Runs `sail:install` and stages what it wrote. The files are put back first, so that the change has a backup and a
 * dry run like any other: the installer replaces the database password in .env.
 */
export async function stageSail(
  app: App,
  changes: ChangeSet,
  pkg: Package,
  wanted: string[],
  call: Call,
): Promise<string[]> {
  assertNoComposeFile(pkg);
  if (!isInstalled(pkg, 'laravel/sail')) {
    throw new ToolError('Sail is not installed. Call composer_require {packages: ["laravel/sail"], dev: true} first.');
  }
  if (!pkg.has('.env'))
    throw new ToolError(`${pkg.name} has no .env, which Sail edits. Copy .env.example to it first.`);
  const services = checkedServices(pkg, wanted);
  const before = touchedFiles(app, pkg);
  // Where it finds an engine, the installer goes on to pull and build the images, which takes many minutes.
  const noEngine = { DOCKER_HOST: 'none://', DOCKER_CONTEXT: undefined };
  const invocation = { command: 'sail:install', args: [`--with=${services.join(',') || 'none'}`] };
  let written: [file: string, bytes: Buffer][] = [];
  const { ok, job } = await app.runner.run(artisanCommand(pkg, invocation, noEngine), call).finally(() => {
    written = [...touchedFiles(app, pkg)].filter(([file, bytes]) => !before.get(file)?.equals(bytes));
    for (const [file] of written) {
      const old = before.get(file);
      if (old) writeFileSync(file, old);
      else rmSync(file, { force: true });
    }
  });
  if (!ok) throw new ToolError(lines(`sail:install ${job.state}; nothing was changed.`, job.output.tail(10)));
  for (const [file, bytes] of written) changes.write(file, bytes);
  return services;
}
