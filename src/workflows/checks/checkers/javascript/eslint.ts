import { tryParseJson } from '../../../../core/json.ts';
import type { Checker, Finding, Findings, Outcome } from '../../../../project/abilities/checker.ts';
import { launch } from '../../launch.ts';
import { number, objects, text } from '../../reading/report-json.ts';
import { lintFindings } from '../lint-results.ts';
import { SCRIPT_FILES } from './setup.ts';

export function readEslint({ report, ok }: Pick<Outcome, 'report' | 'ok'>): Findings {
  const findings = objects(tryParseJson(report)).flatMap(({ filePath, messages }) =>
    objects(messages).map(({ ruleId, severity, message, line, column }): Finding => ({
      file: text(filePath),
      line: number(line),
      column: number(column),
      severity: severity === 2 ? 'error' : 'warning',
      code: text(ruleId),
      message: text(message)?.split('\n\n', 2).join(': ') ?? '',
    })),
  );
  return lintFindings(findings, ok);
}

export const eslint: Checker = {
  name: 'eslint',
  kind: 'lint',
  ecosystem: 'npm',
  extensions: SCRIPT_FILES,
  invokedBy: /^eslint(?: |$)/,
  applies: (pkg) =>
    pkg.matching(/^(?:eslint\.config\.|\.eslintrc)/) !== undefined || Boolean(pkg.json('package.json')?.eslintConfig),
  async plan(context) {
    const { fix, reportFile } = context;
    const launched = await launch(context, {
      program: 'eslint',
      usual: ['.'],
      after: [
        '--format=json',
        `--output-file=${reportFile}`,
        '--ignore-pattern=.web-dev-mcp/',
        ...(fix ? ['--fix'] : []),
      ],
      leaveOut: (folder) => `--ignore-pattern=${folder}/`,
      drop: /^(?:--fix|--fix-type|-f|--format|-o|--output-file)$/,
      valued:
        /^(?:-[cfo]|--(?:config|ext|format|output-file|max-warnings|ignore-pa\w+|cache-\w+|rule|rulesdir|plugin|parser|env|global|fix-type|flag|concurrency|resolve-.*))$/,
    });
    return { ...launched, read: readEslint };
  },
};
