import { devNull } from 'node:os';
import path from 'node:path';
import { entriesOf } from '../../../../core/files.ts';
import type { CheckContext, Checker, Plan } from '../../../../project/abilities/checker.ts';
import { goModule } from '../../../../project/ecosystems/go.ts';
import { launch } from '../../launch.ts';
import { findingsInText } from '../../reading/plain-output.ts';
import { formatFindings } from '../lint-results.ts';
import { readGoTest } from './go-test-report.ts';

const common = { ecosystem: 'go', extensions: /\.go$/, applies: (pkg) => pkg.has('go.mod') } satisfies Partial<Checker>;

/** Go works on packages, so a file stands for its folder. */
function go(
  context: CheckContext,
  subcommand: string,
  after: string[] = [],
): Promise<Pick<Plan, 'label' | 'commands'>> {
  const packages = context.files.map((file) => `./${file.endsWith('.go') ? path.posix.dirname(file) : `${file}/...`}`);
  return launch(context, {
    program: (args) => ({ program: 'go', args, cwd: context.pkg.dir }),
    usual: [subcommand, './...'],
    after,
    paths: [...new Set(packages)],
    drop: /^-json$/,
    valued: /^-(?:tags|run|count|timeout|p|parallel|cover\w+|ldflags|gcflags|mod)$/,
    subcommands: /^(?:test|vet)$/,
  });
}

const goTest: Checker = {
  ...common,
  name: 'go test',
  kind: 'test',
  invokedBy: /^go test(?: |$)/,
  async plan(context) {
    const { filter, pkg } = context;
    const launched = await go(context, 'test', ['-json', ...(filter === undefined ? [] : [`-run=${filter}`])]);
    return { ...launched, readsStdout: true, read: ({ stdout }) => readGoTest(stdout, goModule(pkg) ?? '') };
  },
};

const goVet: Checker = {
  ...common,
  name: 'go vet',
  kind: 'lint',
  invokedBy: /^go vet(?: |$)/,
  plan: (context) => go(context, 'vet'),
};

function goBuild(kind: 'typecheck' | 'build', flags: string[]): Checker {
  return {
    ...common,
    name: 'go build',
    kind,
    applies: (pkg) => common.applies(pkg) && !(kind === 'build' && pkg.script('build')?.ecosystem === 'make'),
    plan: ({ pkg }) => ({ commands: [{ program: 'go', args: ['build', ...flags, './...'], cwd: pkg.dir }] }),
  };
}

const gofmt: Checker = {
  ...common,
  name: 'gofmt',
  kind: 'format',
  plan({ pkg, files, fix }) {
    const top = pkg.subfolders().filter((name) => !/^(?:[._]|(?:vendor|node_modules|testdata)$)/.test(name));
    const own = entriesOf(pkg.dir.absolute).flatMap(({ name }) => (name.endsWith('.go') ? [name] : []));
    const paths = files.length > 0 ? files : [...own, ...top];
    return {
      commands: [{ program: 'gofmt', args: ['-l', ...(fix ? ['-w'] : []), '--', ...paths], cwd: pkg.dir }],
      readsStdout: true,
      read({ stdout, output }) {
        const { findings, notes } = formatFindings(stdout.split('\n').filter(Boolean), fix);
        return { findings: [...findingsInText(output), ...findings], notes };
      },
    };
  },
};

export const goCheckers: Checker[] = [
  goTest,
  goVet,
  goBuild('typecheck', ['-o', devNull]),
  goBuild('build', []),
  gofmt,
];
