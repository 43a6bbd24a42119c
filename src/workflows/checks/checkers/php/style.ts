import { strings } from '../../../../core/json.ts';
import { clip, listed } from '../../../../core/text.ts';
import type { Checker, Finding, Findings } from '../../../../project/abilities/checker.ts';
import type { Package } from '../../../../project/package.ts';
import { composerVersion } from '../../../../project/php/composer-packages.ts';
import { inlineCommand, phpString } from '../../../../project/php/php.ts';
import { launch } from '../../launch.ts';
import { jsonIn, number, object, objects, text } from '../../reading/report-json.ts';
import { declares, PHP_FILES, sourceFolders, tool, toolFile } from './setup.ts';

type StyleTool = Omit<Checker, 'kind' | 'ecosystem' | 'extensions'>;

const FIXER_CONFIG = /^\.php-cs-fixer(?:\.dist)?\.php$/;
const SNIFFER_CONFIG = /^\.?phpcs\.xml(?:\.dist)?$/;
const DIFF_LINES = 4;

/** The first line that a unified diff changes, and how. */
function firstChange(diff: string): Pick<Finding, 'line' | 'detail'> {
  const hunk = /^@@ -(\d+).*\n/m.exec(diff);
  if (!hunk) return {};
  const lines = diff.slice(hunk.index + hunk[0].length).split('\n', 200);
  const start = Math.max(
    0,
    lines.findIndex((line) => /^[-+]/.test(line)),
  );
  const length = lines.slice(start).findIndex((line) => !/^[-+]/.test(line));
  const added = lines.slice(start, length < 0 ? undefined : start + length).filter((line) => /^\+\s*\S/.test(line));
  return {
    line: Number(hunk[1]) + start,
    detail:
      added
        .slice(0, DIFF_LINES)
        .map((line) => clip(line, 120))
        .join('\n') || undefined,
  };
}

/** Pint writes PHP-CS-Fixer's report. */
function readFixerReport(json: string, output: string, hasFixed = false): Findings {
  const files = objects(object(jsonIn(json)).files).map((entry) => ({
    file: text(entry.name) ?? '',
    message: `not formatted (${listed(strings(entry.appliedFixers), 4)})`,
    ...firstChange(text(entry.diff) ?? ''),
  }));
  const unparsed = [...output.matchAll(/^ *ERROR (.+?\.php): (Parse error: .*) on line (\d+)\.$/gm)].map(
    ([, file, message = '', line]) => ({ file, message, line: Number(line) }),
  );
  if (!hasFixed) return { findings: [...unparsed, ...files] };
  return { findings: unparsed, notes: files.length > 0 ? [`formatted ${listed(files.map(({ file }) => file))}`] : [] };
}

const pint: StyleTool = {
  name: 'pint',
  invokedBy: /^pint\b/,
  applies: (pkg) => pkg.has('pint.json') || declares(pkg, 'laravel/pint'),
  async plan(context) {
    const { pkg, fix, reportFile } = context;
    // Pint ignores --format when it thinks an agent runs it. Those that do are newer than --output-to-file.
    const writesReport = !/^1\.1?\d\.|^1\.2[01]\./.test(composerVersion(pkg, 'laravel/pint') ?? '');
    const format = writesReport ? [`--output-to-file=${reportFile}`, '--output-format=json'] : ['--format=json'];
    const { commands } = await launch(context, {
      program: tool(context, 'pint'),
      after: [...(fix ? [] : ['--test']), '-v', ...format],
      drop: /^(?:-v+|-p|--(?:test|bail|repair|parallel|format|output-\S+))$/,
      valued: /^--(?:config|preset|format|diff|cache-file|output-\S+)$/,
    });
    return {
      commands,
      readsStdout: true,
      read: ({ report, stdout, output }) => readFixerReport(report || stdout, output, fix),
    };
  },
};

const phpCsFixer: StyleTool = {
  name: 'php-cs-fixer',
  invokedBy: /^php-cs-fixer (?:fix|check)\b/,
  applies: (pkg) =>
    pkg.matching(FIXER_CONFIG) !== undefined ||
    pkg.scripts().some(({ text: script }) => /php-cs-fixer (?:fix|check)/.test(script)),
  async plan(context) {
    const { pkg, fix, invocation } = context;
    const config = pkg.matching(FIXER_CONFIG);

    const run = tool(context, 'php-cs-fixer');
    // It takes several paths only together with a config file.
    const named = invocation?.args.some((arg) => arg.startsWith('--config')) || !config ? [] : [`--config=${config}`];

    const { commands } = await launch(context, {
      program: (args) => run(['fix', ...args.filter((arg, index) => index > 0 || !/^(?:fix|check)$/.test(arg))]),
      after: [
        ...named,
        ...(fix ? [] : ['--dry-run']),
        '--diff',
        '-v',
        '--format=json',
        '--using-cache=no',
        '--no-interaction',
      ],
      drop: /^(?:-v+|--(?:verbose|ansi|dry-run|diff|format|using-cache))$/,
      valued: /^--(?:config|rules|format|allow-risky|path-mode|using-cache|cache-file)$/,
      subcommands: /^(?:fix|check)$/,
    });
    return { commands, readsStdout: true, read: ({ stdout, output }) => readFixerReport(stdout, output, fix) };
  },
};

function readSnifferReport(json: string): Findings {
  const findings = Object.entries(object(object(jsonIn(json)).files)).flatMap(([file, about]) =>
    objects(object(about).messages).map((problem): Finding => ({
      file,
      line: number(problem.line),
      column: number(problem.column),
      severity: problem.type === 'WARNING' ? 'warning' : 'error',
      code: text(problem.source),
      message: text(problem.message) ?? '',
    })),
  );
  return { findings };
}

const phpcs: StyleTool = {
  name: 'phpcs',
  invokedBy: /^phpcs\b/,
  applies: (pkg) =>
    pkg.matching(SNIFFER_CONFIG) !== undefined ||
    declares(pkg, 'squizlabs/php_codesniffer', 'phpcsstandards/php_codesniffer'),
  async plan(context) {
    const { pkg, files, fix, invocation, reportFile } = context;
    const config = pkg.matching(SNIFFER_CONFIG);
    const knowsPaths = invocation !== undefined || /<file>/.test((config && pkg.text(config)) ?? '');
    const spec = {
      usual: config ? [] : ['--standard=PSR12', '--extensions=php'],
      drop: /^(?:-[pa]|--colors|--report\S*)$/,
      valued: /^-d$/,
      paths: files.length > 0 || knowsPaths ? files : sourceFolders(pkg),
    };
    // phpcbf exits 1 when it has fixed everything; the check after it gives the verdict.
    const fixer = (args: string[]): ReturnType<typeof inlineCommand> =>
      inlineCommand(
        pkg,
        `register_shutdown_function(fn () => exit(0)); require ${phpString(toolFile(context, 'phpcbf'))};`,
        args,
      );
    const fixing = fix ? (await launch(context, { ...spec, program: fixer })).commands : [];
    const after = ['-q', `--report-json=${reportFile}`, '--runtime-set', 'ignore_warnings_on_exit', '1'];
    const { commands } = await launch(context, { ...spec, program: tool(context, 'phpcs'), after });
    return { commands: [...fixing, ...commands], read: ({ report }) => readSnifferReport(report) };
  },
};

function checker(kind: 'lint' | 'format', style: StyleTool, yieldsTo: StyleTool[] = []): Checker {
  const applies = (pkg: Package): boolean => style.applies(pkg) && !yieldsTo.some((other) => other.applies(pkg));
  return { ...style, kind, ecosystem: 'composer', extensions: PHP_FILES, applies };
}

/** In PHP one tool is both linter and formatter. Pint comes with every Laravel app, so it yields to a configured fixer. */
export const styleCheckers: Checker[] = [
  checker('lint', pint, [phpCsFixer]),
  checker('lint', phpCsFixer),
  checker('lint', phpcs),
  checker('format', pint, [phpCsFixer]),
  checker('format', phpCsFixer),
  checker('format', phpcs, [pint, phpCsFixer]),
];
