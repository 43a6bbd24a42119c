import type { Checker, Finding, Findings, Outcome } from '../../../../project/abilities/checker.ts';
import { mentionsPython, pythonTool } from '../../../../project/ecosystems/python.ts';
import { launch } from '../../launch.ts';

const PROBLEM = /^(.{1,500}?\.pyi?):(?:(\d+):)?(?:(\d+):)?(?:\d+:\d+:)? error: (.{1,2000}?)(?: {2}\[([\w-]+)\])?$/;
const CONFIGS = ['mypy.ini', '.mypy.ini', 'pyproject.toml', 'setup.cfg'];

export function readMypy({ stdout }: Pick<Outcome, 'stdout'>): Findings {
  const findings = stdout.split(/\r?\n/).flatMap((row): Finding[] => {
    const [, file, line, column, message, code] = PROBLEM.exec(row) ?? [];
    return message ? [{ file, line: Number(line), column: Number(column), code, message }] : [];
  });
  return { findings };
}

export const mypy: Checker = {
  name: 'mypy',
  kind: 'typecheck',
  ecosystem: 'python',
  extensions: /\.pyi?$/,
  invokedBy: /^mypy(?: |$)/,
  applies: (pkg) => pkg.first('mypy.ini', '.mypy.ini') !== undefined || mentionsPython(pkg, 'mypy'),
  async plan(context) {
    const { pkg } = context;
    const sections = CONFIGS.flatMap((config) => (pkg.text(config) ?? '').split(/^(?=\[)/m));
    const namesItsFiles = sections.some(
      (one) => /^\[(?:tool\.)?mypy\]/.test(one) && /^(?:files|packages|modules) *=/m.test(one),
    );
    const launched = await launch(context, {
      program: (args) => pythonTool(pkg, 'mypy', args),
      usual: namesItsFiles ? [] : ['.'],
      after: ['--show-column-numbers', '--no-pretty', '--no-color-output'],
      // An edit to one file can break the types of another.
      paths: [],
    });
    return { ...launched, label: 'mypy', readsStdout: true, read: readMypy };
  },
};
