import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { App } from '../../../core/app.ts';
import type { Call } from '../../../core/call.ts';
import { ToolError } from '../../../core/errors.ts';
import { entriesOf, statOf } from '../../../core/files.ts';
import { didYouMean, lines, listed } from '../../../core/text.ts';
import type { ChangeSet } from '../../edits/change-set.ts';
import { artisanCommand } from '../../laravel/artisan.ts';
import { inVendor, isInstalled } from '../../php/composer-packages.ts';
import type { Package } from '../../project/package.ts';
import { COMPOSE_NAMES } from '../compose/files.ts';
import { assertNoComposeFile } from './compose-file.ts';

const TOUCHED = [...COMPOSE_NAMES, '.env', 'phpunit.xml', 'phpunit.xml.dist'];

const bytesOf = (file: string): Buffer | undefined => (statOf(file) ? readFileSync(file) : undefined);

function checkedServices(pkg: Package, wanted: string[]): string[] {
  const known = entriesOf(path.join(pkg.dir.absolute, inVendor(pkg, 'laravel/sail/stubs')))
    .map(({ name }) => path.basename(name, '.stub'))
    .filter((name) => !/compose|devcontainer/.test(name));
  const names = wanted.map((name) => (name === 'postgres' ? 'pgsql' : name));
  const unknown = names.find((name) => !known.includes(name));
  if (unknown === undefined) return [...new Set(names)];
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
  const files = TOUCHED.map((name) => app.workspace.writable(name, pkg.dir).absolute);
  const before = files.map(bytesOf);
  // Where it finds an engine, the installer goes on to pull and build the images, which takes many minutes.
  const noEngine = { DOCKER_HOST: 'none://', DOCKER_CONTEXT: undefined };
  const invocation = { command: 'sail:install', args: [`--with=${services.join(',') || 'none'}`] };
  let after = before;
  const { ok, job } = await app.runner.run(artisanCommand(pkg, invocation, noEngine), call).finally(() => {
    after = files.map(bytesOf);
    for (const [index, file] of files.entries()) {
      const old = before[index];
      if (old) writeFileSync(file, old);
      else rmSync(file, { force: true });
    }
  });
  if (!ok) throw new ToolError(lines(`sail:install ${job.state}; nothing was changed.`, job.output.tail(10)));
  for (const [index, file] of files.entries()) if (after[index]) changes.write(file, after[index]);
  return services;
}
