import { strings } from '../../../../core/json.ts';
import type { Checker, Findings, Outcome } from '../../../../project/abilities/checker.ts';
import { launch } from '../../launch.ts';
import { jsonIn, number, object, objects, text } from '../../reading/report-json.ts';
import { declares, PHP_FILES, sourceFolders, tool } from './setup.ts';

const CONFIG = /^phpstan(?:\.dist)?\.neon(?:\.dist)?$/;

function read({ stdout }: Outcome): Findings {
  const report = object(jsonIn(stdout));
  const placed = Object.entries(object(report.files)).flatMap(([file, about]) =>
    objects(object(about).messages).map((problem) => ({
      file: file.replace(/ \(in context of .*/, ''),
      line: number(problem.line),
      code: text(problem.identifier),
      message: text(problem.message) ?? '',
    })),
  );
  return { findings: [...placed, ...strings(report.errors).map((message) => ({ message }))] };
}

export const phpstan: Checker = {
  name: 'phpstan',
  kind: 'typecheck',
  ecosystem: 'composer',
  extensions: PHP_FILES,
  invokedBy: /^phpstan(?: analy[sz]e\b| -|$)/,
  applies: (pkg) =>
    pkg.matching(CONFIG) !== undefined || declares(pkg, 'phpstan/phpstan', 'larastan/larastan', 'nunomaduro/larastan'),
  async plan(context) {
    const { pkg, files, invocation } = context;
    const hasLimit = invocation?.args.some((arg) => arg.startsWith('--memory-limit'));
    const knowsPaths =
      invocation !== undefined || /^\s*paths:/m.test(pkg.text(pkg.matching(CONFIG) ?? 'phpstan.neon') ?? '');
    const { commands } = await launch(context, {
      program: tool(context, 'phpstan'),
      usual: ['analyse'],
      after: ['--error-format=json', '--no-progress', '--no-interaction', ...(hasLimit ? [] : ['--memory-limit=2G'])],
      drop: /^(?:--error-format|--generate-baseline|-b|--fix|--watch|--pro|--ansi)$/,
      valued: /^(?:-[cla]|--(?:configuration|level|autoload-file|memory-limit|error-format))$/,
      subcommands: /^analy[sz]e$/,
      paths: files.length > 0 || knowsPaths ? files : sourceFolders(pkg),
    });
    return { commands, readsStdout: true, read };
  },
};
