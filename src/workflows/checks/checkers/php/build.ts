import type { Command } from '../../../../core/runner/command.ts';
import type { Checker } from '../../../../project/abilities/checker.ts';
import { composerCommand } from '../../../../project/ecosystems/composer.ts';
import type { Package } from '../../../../project/package.ts';
import { readSyntax, syntaxCommand } from './syntax.ts';

export function productionInstall(pkg: Package): Command {
  return composerCommand(pkg, 'install', ['--no-dev', '--optimize-autoloader', '--no-progress']);
}

export const phpBuild: Checker = {
  name: 'php',
  kind: 'build',
  ecosystem: 'composer',
  // A project's own build script knows better.
  applies: (pkg) =>
    pkg.has('composer.json') &&
    !pkg.scripts().some(({ name, ecosystem }) => name === 'build' && ecosystem === 'composer'),
  plan: ({ pkg, production, ...context }) => ({
    label: production ? 'PHP for production' : 'PHP syntax',
    commands: [syntaxCommand({ ...context, pkg, files: [] }), ...(production ? [productionInstall(pkg)] : [])],
    readsStdout: true,
    read: readSyntax,
    ...(production && {
      confirm: `remove the dev packages of ${pkg.name}`,
      notes: ['To undo the production build: run_install.'],
    }),
  }),
};
