import { z } from 'zod';
import { counted, indent, lines } from '../../core/text.ts';
import { word } from '../../toolkit/arguments.ts';
import { defineTool } from '../../toolkit/tool.ts';
import { issuesOf, type Issue } from '../../workflows/checks/analysis/issues.ts';
import { runFromResults } from '../../workflows/checks/analysis/pasted.ts';
import { Checks } from '../../workflows/checks/checks.ts';
import { evidenceText, placeOf, problemText } from './run-text.ts';

const ISSUES_SHOWN = 15;
const PLACES_SHOWN = 60;
const WITH_SOURCE = 2;

/** Text, though a check's data may be sent as the object it is. */
export const checkResults = z
  .preprocess(
    (value) => (typeof value === 'object' && value ? JSON.stringify(value) : value),
    z.string().min(1).max(2_000_000),
  )
  .optional()
  .describe("A tool's output, or a check's data");

function issueText({ priority, cause, severity, guidance, diagnostics, output }: Issue, most: number): string {
  const places = diagnostics
    .slice(0, most)
    .map((diagnostic, index) =>
      lines(
        `${placeOf(diagnostic)} ${problemText(diagnostic)}`.trim(),
        index < WITH_SOURCE && indent(evidenceText(diagnostic)),
      ),
    );
  const left = diagnostics.length - places.length;
  const count = diagnostics.length > 1 ? ` (${counted(diagnostics.length, severity)})` : '';
  return lines(
    `${priority}. ${cause}${count}`,
    indent(lines(output, places, left > 0 && `and ${left} more`, guidance)),
  );
}

export const analyzeCheckFailures = defineTool({
  name: 'analyze_check_failures',
  effect: 'read',
  description:
    'Failures of the last check run, or of pasted output: by priority, grouped by likely cause, with source and guidance.',
  keywords: 'explain triage why failing tests errors root cause',
  input: { runId: word.optional().describe('Default: the last run'), checkResults },
  async run({ runId, checkResults: pasted }, app, call) {
    if (pasted !== undefined) {
      const run = await runFromResults(app, pasted);
      return { runId: undefined, ok: run.ok, issues: issuesOf(run) };
    }
    const run = app.use(Checks).find(runId, call.caller);
    return { runId: run.runId, ok: run.ok, issues: issuesOf(run) };
  },
  text({ runId, issues }) {
    const origin = runId ? `run ${runId}` : 'the pasted results';
    if (issues.length === 0) return `No failure in ${origin}.`;
    const shown = issues.slice(0, ISSUES_SHOWN);
    return lines(
      `${counted(issues.length, 'issue')} in ${origin}, by priority`,
      shown.map((issue) => issueText(issue, Math.floor(PLACES_SHOWN / shown.length))),
      issues.length > shown.length && `${issues.length - shown.length} more: fix these and run the checks again`,
    );
  },
});
