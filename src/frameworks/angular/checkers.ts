import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Checker, Findings, Outcome } from '../../project/abilities/checker.ts';
import { readTsconfig } from '../../source/syntax/tsconfig.ts';
import { readTsc, tsc } from '../../workflows/checks/checkers/javascript/typescript.ts';
import { launch } from '../../workflows/checks/launch.ts';

/** It always prints in tsc's pretty form, and to stderr. */
function readNgc({ output }: Outcome): Findings {
  const plain = stripVTControlCharacters(output).replace(/^(\S.*?):(\d+):(\d+) - (?=error|warning)/gm, '$1($2,$3): ');
  return readTsc({ stdout: plain });
}

/** Angular's compiler: tsc, and the types in templates as well. */
const ngc: Checker = {
  name: 'ngc',
  kind: 'typecheck',
  ecosystem: 'npm',
  extensions: /\.(?:[cm]?[jt]s|json|html)$/,
  invokedBy: /^ngc(?: |$)/,
  applies: (pkg) => pkg.has('tsconfig.json') && pkg.npmDependency('@angular/compiler-cli') !== undefined,
  replaces: [tsc],
  async plan(context) {
    const { pkg, invocation } = context;
    const named = invocation?.args.find((_, index, args) => /^(?:-p|--project)$/.test(args[index - 1] ?? ''));
    const inPackage = (name: string): string => path.resolve(pkg.dir.absolute, name);
    // It has no build mode, so each project that the root's config refers to is checked by itself.
    const references = named ? [] : (readTsconfig(inPackage('tsconfig.json'))?.references ?? []);
    const file = inPackage(
      named ?? (references.length === 0 ? pkg.first('tsconfig.app.json') : undefined) ?? 'tsconfig.json',
    );
    const launches = (references.length > 0 ? references : [file]).map((project) =>
      launch(
        { ...context, invocation: undefined },
        { program: 'ngc', usual: ['-p', path.relative(pkg.dir.absolute, project), '--noEmit'], paths: [] },
      ),
    );
    const commands = (await Promise.all(launches)).flatMap((launched) => launched.commands);
    return { commands, read: readNgc, tsconfig: { file, references: references.length > 0 } };
  },
};

export default [ngc];
