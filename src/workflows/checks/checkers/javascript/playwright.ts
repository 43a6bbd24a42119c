import path from 'node:path';
import { tryParseJson, type JsonObject } from '../../../../core/json.ts';
import type { Checker, Finding, Findings, Outcome } from '../../../../project/abilities/checker.ts';
import { launch } from '../../launch.ts';
import { number, object, objects, text } from '../../reading/report-json.ts';
import { testFinding, type TestFailure } from '../../reading/test-failure.ts';
import { asPattern, SCRIPT_FILES } from './setup.ts';

function errorFinding(error: JsonObject, spec: Omit<TestFailure, 'message'>): Finding {
  const { file, line } = object(error.location);
  const place = typeof file === 'string' ? { file, line: number(line) } : {};
  return testFinding({
    ...spec,
    ...place,
    message: text(error.message) ?? text(error.value) ?? '',
    stack: text(error.stack),
  });
}

function findingsIn(suite: JsonObject, titles: string[], rootDir: string): Finding[] {
  const own = objects(suite.specs).flatMap((spec) =>
    objects(spec.tests)
      .filter(({ status }) => status === 'unexpected')
      .map(({ results, projectName }) => {
        const errors = objects(objects(results).at(-1)?.errors);
        // A time-out comes first and has no place; what was being waited for comes after it.
        const error = errors.find(({ location }) => location) ?? errors[0] ?? { message: 'passed, but should fail' };
        const test = [...titles, text(spec.title)].join(' > ') + (text(projectName) ? ` [${text(projectName)}]` : '');
        return errorFinding(error, { test, file: path.join(rootDir, text(spec.file) ?? ''), line: number(spec.line) });
      }),
  );
  const nested = objects(suite.suites).flatMap((inner) =>
    findingsIn(inner, [...titles, text(inner.title) ?? ''], rootDir),
  );
  return [...own, ...nested];
}

export function readPlaywright({ report }: Pick<Outcome, 'report'>): Findings {
  const { config, suites, errors, stats } = object(tryParseJson(report));
  if (!stats) return { findings: [] };
  const count = (outcome: string): number => number(object(stats)[outcome]) ?? 0;
  const rootDir = text(object(config).rootDir) ?? '';
  const general = objects(errors).filter(({ message }) => !text(message)?.includes('No tests found'));
  return {
    findings: [
      ...general.map((error) => errorFinding(error, {})),
      ...objects(suites).flatMap((file) => findingsIn(file, [], rootDir)),
    ],
    tests: { passed: count('expected') + count('flaky'), failed: count('unexpected'), skipped: count('skipped') },
    notes: count('flaky') > 0 ? [`flaky, passed only on a retry: ${count('flaky')}`] : [],
  };
}

export const playwright: Checker = {
  name: 'playwright',
  kind: 'test',
  ecosystem: 'npm',
  extensions: SCRIPT_FILES,
  invokedBy: /^playwright test(?: |$)/,
  applies: (pkg) =>
    pkg.matching(/^playwright\.config\./) !== undefined || pkg.npmDependency('@playwright/test') !== undefined,
  claims: (source) => /['"](?:@playwright|playwright)\/test['"]/.test(source) && /\btest(?:\.\w+)?\(/.test(source),
  async plan(context) {
    const { files, filter, reportFile } = context;
    const launched = await launch(context, {
      program: 'playwright',
      usual: ['test'],
      // This also replaces the HTML reporter, which serves its report and waits after a failure.
      after: ['--reporter=list,json', ...(filter === undefined ? [] : [`--grep=${filter}`])],
      paths: files.map(asPattern),
      drop: /^--(?:ui|debug|reporter)$/,
      valued:
        /^(?:-[cgj]|--(?:config|project|browser|grep|grep-invert|reporter|workers|retries|timeout|shard|trace|output))$/,
      subcommands: /^test$/,
      env: { PLAYWRIGHT_JSON_OUTPUT_NAME: reportFile, PLAYWRIGHT_JSON_OUTPUT_FILE: reportFile },
    });
    return { ...launched, read: readPlaywright };
  },
};
