import type { Checker, Findings, Outcome } from '../../../../project/abilities/checker.ts';
import { launch } from '../../launch.ts';
import { findingsInText } from '../../reading/plain-output.ts';
import { formatFindings } from '../lint-results.ts';
import { isSetUp } from './setup.ts';

export function readPrettier({ output }: Pick<Outcome, 'output'>, fix?: boolean): Findings {
  const warned = [...output.matchAll(/^\[warn\] (?!Code style issues|Ignored unknown|.* is deprecated)(.+)$/gm)];
  const { findings, notes } = formatFindings(
    warned.flatMap((match) => match[1] ?? []),
    fix,
  );
  return { findings: [...findingsInText(output), ...findings], notes };
}

export const prettier: Checker = {
  name: 'prettier',
  kind: 'format',
  ecosystem: 'npm',
  extensions: /\.(?!(?:py|go|rs|rb|php)$)\w+$/,
  invokedBy: /^prettier(?: |$)/,
  applies: (pkg) =>
    isSetUp(pkg, 'prettier', /^(?:\.prettierrc|prettier\.config\.)/) || Boolean(pkg.json('package.json')?.prettier),
  async plan(context) {
    const { fix } = context;
    const launched = await launch(context, {
      program: 'prettier',
      usual: ['.'],
      // Prettier reads no nested .gitignore, and would format our backups.
      after: ['--check', '--ignore-unknown', ...(fix ? ['--write'] : []), '!**/.web-dev-mcp/**'],
      leaveOut: (folder) => `!${folder}/**`,
      drop: /^(?:-[wl]|--(?:write|list-different|log-?level))$/,
      valued: /^--(?:config|ignore-path|plugin|parser|log-?level|cache-\w+|\w+-width|trailing-comma|end-of-line)$/,
    });
    return { ...launched, read: (outcome) => readPrettier(outcome, fix) };
  },
};
