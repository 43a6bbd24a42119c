import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { distFile } from '../../../../core/dist.ts';
import { entriesOf, statOf } from '../../../../core/files.ts';
import { sourceFiles } from '../../../../core/source-files.ts';
import type { CheckContext, Checker } from '../../../../project/abilities/checker.ts';
import type { Package } from '../../../../project/package.ts';
import { launch } from '../../launch.ts';
import { readOwnReport } from './own-report.ts';
import { hasSourceFile, SCRIPT_FILES } from './setup.ts';

const TEST_FILE = /(?:[._-](?:test|spec)|(?:^|\/)(?:test(?:-[^/]*)?|test\/.*))\.[cm]?[jt]sx?$/;

const importsNodeTest = (source: string): boolean => /(?:from|require\() *['"]node:test['"]/.test(source);

/** It is no dependency and has no config, so only its tests show that it is used. */
function hasTests(pkg: Package): boolean {
  const near = ['.', 'test', 'src'].flatMap((folder) =>
    entriesOf(path.join(pkg.dir.absolute, folder)).map(({ name }) => path.posix.join(folder, name)),
  );
  return near
    .filter((file) => TEST_FILE.test(file))
    .slice(0, 5)
    .some((file) => importsNodeTest(pkg.text(file) ?? ''));
}

/** Node 22 takes no folder, and no Node finds the tests of a source file: for one of those, all run. */
function testFiles({ app, pkg, files }: CheckContext): string[] {
  if (
    hasSourceFile(
      pkg,
      files.filter((file) => !TEST_FILE.test(file)),
    )
  )
    return [];
  return files.flatMap((file) => {
    const given = app.workspace.resolve(file, pkg.dir);
    const inside = statOf(given.absolute)?.isDirectory() ? [...sourceFiles(app.workspace, given)] : [];
    const tests = inside.map((name) => `${file}/${name}`).filter((name) => TEST_FILE.test(name));
    return tests.length > 0 ? tests : [file];
  });
}

export const nodeTest: Checker = {
  name: 'node:test',
  kind: 'test',
  ecosystem: 'npm',
  extensions: SCRIPT_FILES,
  invokedBy: /^(?:node|tsx) (?:\S+ )*--test(?: |$)/,
  applies: (pkg) => pkg.has('package.json') && hasTests(pkg),
  claims: importsNodeTest,
  async plan(context) {
    const { filter, reportFile, invocation } = context;
    const flags = [
      '--test-reporter=spec',
      '--test-reporter-destination=stdout',
      `--test-reporter=${pathToFileURL(distFile('node-test-reporter.js')).href}`,
      `--test-reporter-destination=${reportFile}`,
      ...(filter === undefined ? [] : [`--test-name-pattern=${filter}`]),
    ];
    // Node reads no flag after a path. A script that must run whole gets ours through the environment.
    const runsWhole = invocation?.position === 'last' && filter === undefined;
    const NODE_OPTIONS = [process.env.NODE_OPTIONS ?? [], flags.map((flag) => JSON.stringify(flag))].flat().join(' ');
    const launched = await launch(context, {
      program: invocation?.program ?? 'node',
      usual: ['--test'],
      before: runsWhole ? [] : flags,
      paths: testFiles(context),
      drop: /^--(?:watch|test-reporter|test-reporter-destination)$/,
      valued:
        /^(?:-[rC]|--(?:import|require|loader|experimental-loader|conditions|env-file|test-(?:reporter.*|concurrency|timeout|shard|\w+-pattern)))$/,
      env: runsWhole ? { NODE_OPTIONS } : {},
    });
    return { ...launched, read: readOwnReport };
  },
};
