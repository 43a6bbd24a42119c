import type { Checker, Finding, Findings, Outcome } from '../../../../project/abilities/checker.ts';
import { launch } from '../../launch.ts';
import { jsonIn, number, object, objects, text } from '../../reading/report-json.ts';
import { lintFindings } from '../lint-results.ts';
import { isSetUp, SCRIPT_FILES } from './setup.ts';

export function readOxlint({ stdout, ok }: Pick<Outcome, 'stdout' | 'ok'>): Findings {
  const report = jsonIn(stdout);
  const findings = objects(object(report).diagnostics ?? report).map(
    ({ filename, labels, severity, code, message }): Finding => {
      const { line, column } = object(objects(labels)[0]?.span);
      return {
        file: text(filename),
        line: number(line),
        column: number(column),
        severity: severity === 'error' ? 'error' : 'warning',
        // `react(rules-of-hooks)` is `react/rules-of-hooks` in a config or a disable comment.
        code: text(code)
          ?.replace(/^(?:eslint-plugin-)?([\w-]+)\((.*)\)$/, '$1/$2')
          .replace(/^eslint\//, ''),
        message: text(message) ?? '',
      };
    },
  );
  return lintFindings(findings, ok);
}

export const oxlint: Checker = {
  name: 'oxlint',
  kind: 'lint',
  ecosystem: 'npm',
  extensions: SCRIPT_FILES,
  invokedBy: /^oxlint(?: |$)/,
  applies: (pkg) => isSetUp(pkg, 'oxlint', /^(?:\.oxlintrc|oxlint\.config)\./),
  async plan(context) {
    const launched = await launch(context, {
      program: 'oxlint',
      after: ['--format=json', ...(context.fix ? ['--fix'] : [])],
      leaveOut: (folder) => `--ignore-pattern=${folder}/`,
      drop: /^(?:--fix(?:-\w+)?|-f|--format|--silent)$/,
      valued: /^(?:-[cfADW]|--(?:config|tsconfig|format|allow|deny|warn|max-warnings|ignore-pa\w+|threads))$/,
    });
    return { ...launched, readsStdout: true, read: readOxlint };
  },
};
