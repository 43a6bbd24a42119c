import type { CheckContext, Checker, Findings, Outcome, Plan } from '../../../../project/abilities/checker.ts';
import { mentionsPython, pythonTool } from '../../../../project/ecosystems/python.ts';
import { launch, type Launch } from '../../launch.ts';
import { jsonIn, number, object, objects, text } from '../../reading/report-json.ts';
import { formatFindings } from '../lint-results.ts';

export function readRuff({ stdout }: Pick<Outcome, 'stdout'>): Findings {
  const findings = objects(jsonIn(stdout)).map(({ filename, location, code, message }) => ({
    file: text(filename),
    line: number(object(location).row),
    column: number(object(location).column),
    code: text(code),
    message: text(message) ?? '',
  }));
  return { findings };
}

/** The diff is read because what `--check` prints changes between releases. */
function readRuffFormat({ stdout }: Outcome): Findings {
  return formatFindings([...stdout.matchAll(/^--- (.+)\n\+\+\+ \1$/gm)].flatMap((header) => header[1] ?? []));
}

async function ruff(context: CheckContext, spec: Omit<Launch, 'program'>, read: Plan['read']): Promise<Plan> {
  const launched = await launch(context, {
    ...spec,
    program: (args) => pythonTool(context.pkg, 'ruff', args),
    drop: /^--(?:fix|fix-only|unsafe-fixes|output-format|watch|check|diff)$/,
    valued: /^--(?:config|output-format|line-length|target-version|(?:extend-)?(?:select|ignore|exclude))$/,
    subcommands: /^(?:check|format)$/,
  });
  return { ...launched, label: `ruff ${spec.usual?.[0]}`, readsStdout: true, read };
}

const common = {
  name: 'ruff',
  ecosystem: 'python',
  extensions: /\.(?:pyi?|ipynb)$/,
  applies: (pkg) => pkg.first('ruff.toml', '.ruff.toml') !== undefined || mentionsPython(pkg, 'ruff'),
} satisfies Partial<Checker>;

export const ruffCheck: Checker = {
  ...common,
  kind: 'lint',
  invokedBy: /^ruff check(?: |$)/,
  // A config may say `fix = true`.
  plan: (context) =>
    ruff(context, { usual: ['check'], after: ['--output-format=json', context.fix ? '--fix' : '--no-fix'] }, readRuff),
};

export const ruffFormat: Checker = {
  ...common,
  kind: 'format',
  invokedBy: /^ruff format(?: |$)/,
  plan: (context) => ruff(context, { usual: ['format'], after: context.fix ? [] : ['--diff'] }, readRuffFormat),
};
