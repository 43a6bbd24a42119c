import path from 'node:path';
import { textOf } from '../../../../core/files.ts';
import { findOnPath, searchPath } from '../../../../core/runner/programs.ts';
import type { CheckContext, Checker, CheckKind, Plan } from '../../../../project/abilities/checker.ts';
import type { Package } from '../../../../project/package.ts';
import { launch } from '../../launch.ts';
import { formatFindings } from '../lint-results.ts';
import { readCargo } from './cargo-report.ts';

const isWorkspaceRoot = (folder: string): boolean =>
  /^\[workspace\b/m.test(textOf(path.join(folder, 'Cargo.toml')) ?? '');

function cargoChecker(subcommand: string, kind: CheckKind, plan: Checker['plan']): Checker {
  const isAddOn = subcommand === 'clippy' || subcommand === 'fmt';
  const isInstalled = (): boolean => !isAddOn || findOnPath(`cargo-${subcommand}`, searchPath()) !== undefined;
  const applies = (pkg: Package): boolean => pkg.has('Cargo.toml') && isInstalled();
  return { name: `cargo ${subcommand}`, kind, ecosystem: 'cargo', extensions: /\.rs$/, applies, plan };
}

async function compile(context: CheckContext, subcommand: string, flags: string[], tail: string[] = []): Promise<Plan> {
  const { pkg, invocation } = context;
  const root = [...pkg.upwards()].find(isWorkspaceRoot) ?? pkg.dir.absolute;
  const whole = isWorkspaceRoot(pkg.dir.absolute) && !invocation ? ['--workspace'] : [];
  const { commands } = await launch(context, {
    program: (args) => ({ program: 'cargo', args, cwd: pkg.dir }),
    // Ours go first, since what follows a script's `--` is not Cargo's.
    before: [subcommand, '--message-format=json', ...whole, ...flags],
    after: invocation?.args.includes('--') ? tail.slice(1) : tail,
    paths: [],
    drop: /^(?:test|clippy|--no-fail-fast|--fix|--message-format)$/,
    subcommands: /^(?:test|clippy)$/,
  });
  return { commands, readsStdout: true, read: ({ stdout }) => readCargo(stdout, root) };
}

function planTests(context: CheckContext): Promise<Plan> {
  const { files, filter } = context;
  const targets = files.flatMap((file) => /^tests\/([^/]+)\.rs$/.exec(file)?.[1] ?? []);
  const only = targets.length === files.length ? targets.map((name) => `--test=${name}`) : [];
  return compile(context, 'test', ['--no-fail-fast', ...only], filter === undefined ? [] : ['--', filter]);
}

function planFormat({ pkg, fix }: CheckContext): Plan {
  const all = isWorkspaceRoot(pkg.dir.absolute) ? ['--all'] : [];
  const args = ['fmt', ...all, '--', '--files-with-diff', ...(fix ? [] : ['--check'])];
  const filesIn = (stdout: string): string[] =>
    [...new Set(stdout.split('\n'))]
      .filter((row) => row.endsWith('.rs'))
      .map((file) => path.relative(pkg.dir.absolute, file));
  return {
    commands: [{ program: 'cargo', args, cwd: pkg.dir }],
    readsStdout: true,
    read: ({ stdout }) => formatFindings(filesIn(stdout), fix),
  };
}

export const cargoCheckers: Checker[] = [
  { ...cargoChecker('test', 'test', planTests), invokedBy: /^cargo test(?: |$)/ },
  {
    ...cargoChecker('clippy', 'lint', (context) =>
      compile(context, 'clippy', context.fix ? ['--fix', '--allow-dirty', '--allow-no-vcs'] : []),
    ),
    invokedBy: /^cargo clippy(?: |$)/,
  },
  cargoChecker('check', 'typecheck', (context) => compile(context, 'check', ['--all-targets'])),
  cargoChecker('build', 'build', (context) => compile(context, 'build', context.production ? ['--release'] : [])),
  cargoChecker('fmt', 'format', planFormat),
];
