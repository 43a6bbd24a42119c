import type { CheckContext, Checker, Finding, Findings, Outcome, Plan } from '../../../../project/abilities/checker.ts';
import { launch } from '../../launch.ts';

const PROBLEM = /^(?:(.{1,500}?)\((\d+),(\d+)\): )?(error|warning) ([A-Z]{2}\d+): (.*)/;
const BUILD_FLAG = /^(?:-b|--build)$/;
const PROJECT_FLAG = /^(?:-p|--project)$/;

export function readTsc({ stdout }: Pick<Outcome, 'stdout'>): Findings {
  const findings: Finding[] = [];
  let current: Finding | undefined;
  for (const row of stdout.split(/\r?\n/)) {
    const [, file, line, column, level, code, message] = PROBLEM.exec(row) ?? [];
    if (message !== undefined) {
      const severity = level === 'error' ? 'error' : 'warning';
      current = {
        file,
        line: Number(line),
        column: Number(column),
        severity,
        code,
        message: message.replace(/\.$/, ''),
      };
      findings.push(current);
    } else if (current && row.startsWith('  ')) {
      // The reasons grow more exact as they go, so the last one is kept.
      current.detail = row.trim().slice(0, 300);
    } else current = undefined;
  }
  return { findings };
}

export async function generatingTypes(context: CheckContext): Promise<Plan['commands']> {
  const { pkg } = context;
  const wanted = pkg.frameworks.flatMap((framework) => framework.missingTypes?.(pkg) ?? []);
  const launched = wanted.map((spec) => launch({ ...context, invocation: undefined }, { ...spec, paths: [] }));
  return (await Promise.all(launched)).flatMap(({ commands }) => commands);
}

export async function planTsc(program: string, context: CheckContext): Promise<Plan> {
  const { pkg, invocation } = context;
  const own = invocation?.args ?? [];
  const isBuild = own.some((arg) => BUILD_FLAG.test(arg));
  const named = own.find(
    (arg, index) => PROJECT_FLAG.test(own[index - 1] ?? '') || (isBuild && !/^(?:-|true$|false$)/.test(arg)),
  );
  const { readTsconfig, tsconfigAt } = await import('../../../../source/syntax/tsconfig.ts');
  const file = tsconfigAt(pkg.dir.absolute, named ?? '.');
  const config = readTsconfig(file);
  // A config that only lists references has no files of its own: without -b, tsc checks nothing and exits 0.
  const isHollow = config !== undefined && config.files.length + config.include.length === 0;
  const needsBuild = !isBuild && Boolean(config?.references.length) && (isHollow || !invocation);
  const launched = await launch(needsBuild ? { ...context, invocation: undefined } : context, {
    program,
    usual: needsBuild ? ['-b', ...(named ? [named] : [])] : ['--noEmit'],
    after: [
      ...(isBuild || needsBuild || !invocation || own.includes('--noEmit') ? [] : ['--noEmit']),
      '--pretty',
      'false',
    ],
    drop: /^(?:-w|--watch)$/,
    paths: [],
  });
  const commands = [...(await generatingTypes(context)), ...launched.commands];
  const tsconfig = { file, references: isBuild || needsBuild };
  return { ...launched, commands, readsStdout: true, read: readTsc, tsconfig };
}

export const tsc: Checker = {
  name: 'tsc',
  kind: 'typecheck',
  ecosystem: 'npm',
  extensions: /\.(?:[cm]?[jt]sx?|json)$/,
  invokedBy: /^tsc(?: |$)/,
  applies: (pkg) => pkg.has('tsconfig.json'),
  plan: (context) => planTsc('tsc', context),
};
