import { counted, firstLines, indent, lines, listed } from '../../core/text.ts';
import { word } from '../../toolkit/arguments.ts';
import { defineTool } from '../../toolkit/tool.ts';
import { runFromResults } from '../../workflows/checks/analysis/pasted.ts';
import { Checks } from '../../workflows/checks/checks.ts';
import type { ReportedRun, SummarizedFile, Summary } from '../../workflows/fix-loop/summary.ts';
import { checkResults } from '../checks/analyze.ts';
import { placeOf, problemText, runText } from '../checks/run-text.ts';
import { taskDescription } from './read-relevant-files.ts';

const FILES_SHOWN = 30;
const NOTES_SHOWN = 12;
const GIVEN_SHOWN = 5;

function fileText({ path, state, from, insertions, deletions, added, changed, removed }: SummarizedFile): string {
  const names = Object.entries({ adds: added, changes: changed, removes: removed })
    .filter(([, all]) => all.length > 0)
    .map(([verb, all]) => `${verb} ${listed(all, 4)}`);
  const head = [state, from && `${from} ->`, path, insertions && `+${insertions}`, deletions && `-${deletions}`];
  return head.filter(Boolean).join(' ') + (names.length > 0 ? `: ${names.join('; ')}` : '');
}

function reportText({ run, editedSince }: ReportedRun): string {
  if (editedSince.length > 0) {
    return `Out of date: run ${run.runId} ${run.ok ? 'passed' : 'failed'} before the last edit of ${listed(editedSince, 3)}`;
  }
  return lines('Checks that ran:', indent(runText(run)));
}

function checksText({ runs, given }: Summary): string {
  const problems =
    given?.diagnostics.slice(0, GIVEN_SHOWN).map((one) => `${placeOf(one)} ${problemText(one)}`.trim()) ?? [];
  const verdict = given?.ok ? 'passed' : problems.length > 0 ? 'failed' : 'no pass could be read in them';
  return lines(
    runs.map(reportText),
    given && [`Results as given, not run by this server: ${verdict}`, indent(lines(problems))],
  );
}

function headline({ basis, files }: Summary): string {
  const count = counted(files.length, 'file');
  if (basis === 'backups') return `No git repository, so other edits are unknown. This server has written ${count}.`;
  const total = (key: 'insertions' | 'deletions'): number => files.reduce((sum, file) => sum + (file[key] ?? 0), 0);
  return files.length > 0
    ? `${count} changed, +${total('insertions')} -${total('deletions')}`
    : 'No uncommitted changes.';
}

function summaryText(summary: Summary): string {
  const { files, commitMessage, review, notChecked } = summary;
  if (files.length === 0) return lines(headline(summary), checksText(summary));
  return lines(
    headline(summary),
    indent(firstLines(files.map(fileText), FILES_SHOWN)),
    `Commit message (a draft): ${commitMessage}`,
    review.length > 0 && ['For the reviewer:', indent(firstLines(review, NOTES_SHOWN))],
    checksText(summary) || 'No check has run. Call run_project_checks.',
    notChecked.length > 0 && ['Not checked:', indent(firstLines(notChecked, NOTES_SHOWN))],
  );
}

export const summarizeChanges = defineTool({
  name: 'summarize_changes',
  effect: 'read',
  description:
    'Sums up the uncommitted changes: files, notes for a reviewer, a conventional commit message, the checks that really ran and what was not checked.',
  keywords: 'summary pull request description report review changelog',
  input: {
    runId: word.optional().describe('Default: your latest checks'),
    checkResults,
    taskDescription: taskDescription.optional().describe("What the change is for; becomes the commit's subject"),
  },
  async run({ runId, checkResults: pasted, taskDescription: intent }, app, call) {
    const checks = app.use(Checks);
    const runs = runId === undefined ? checks.history(call.caller) : [checks.find(runId, call.caller)];
    const given = pasted === undefined ? undefined : await runFromResults(app, pasted);
    const { summarize } = await import('../../workflows/fix-loop/summary.ts');
    return summarize(app, { runs, given, intent }, call);
  },
  text: summaryText,
});
