import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { ToolError } from '../../core/errors.ts';
import type { Checker, Finding, Findings, Outcome } from '../../project/abilities/checker.ts';
import { frameworkBuild } from '../../workflows/checks/checkers/javascript/builds.ts';
import { tsc } from '../../workflows/checks/checkers/javascript/typescript.ts';
import { launch } from '../../workflows/checks/launch.ts';
import { viteBuild } from '../vite/checkers.ts';

const PROBLEM = /^(\S.{0,500}?):(\d+):(\d+) - (error|warning)(?: (\w+)\((\w+)\))?: (.*)/gm;

function readAstroCheck({ stdout }: Outcome): Findings {
  const findings = [...stripVTControlCharacters(stdout).matchAll(PROBLEM)].map(
    ([, file, line, column, level, source, code, message = '']): Finding => ({
      file,
      line: Number(line),
      column: Number(column),
      severity: level === 'error' ? 'error' : 'warning',
      code: source && `${source.toUpperCase()}${code}`,
      message: message.trim().replace(/\.$/, ''),
    }),
  );
  return { findings };
}

const astroCheck: Checker = {
  name: 'astro check',
  kind: 'typecheck',
  ecosystem: 'npm',
  extensions: /\.(?:[cm]?[jt]sx?|json|astro)$/,
  invokedBy: /^astro check(?: |$)/,
  applies: (pkg) => pkg.uses('astro') && pkg.npmDependency('@astrojs/check') !== undefined,
  replaces: [tsc],
  async plan(context) {
    const { pkg } = context;
    // Astro would offer to install it, and exit 0 with nothing checked.
    if (!pkg.installedVersion('@astrojs/check'))
      throw new ToolError(`@astrojs/check is not installed in ${pkg.name}. Add it and typescript with add_dependency.`);
    const launched = await launch(context, {
      program: 'astro',
      usual: ['check'],
      // It prints its hints as warnings.
      after: ['--minimumSeverity', 'warning'],
      drop: /^(?:-w|--watch|--minimumSeverity)$/,
      valued: /^--(?:root|tsconfig|minimum\w+)$/,
      paths: [],
    });
    const tsconfig = { file: path.join(pkg.dir.absolute, 'tsconfig.json'), references: false };
    return { ...launched, readsStdout: true, read: readAstroCheck, tsconfig, components: '.astro' };
  },
};

export default [astroCheck, { ...frameworkBuild('astro'), replaces: [viteBuild] }];
