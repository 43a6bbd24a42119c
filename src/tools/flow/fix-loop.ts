import { z } from 'zod';
import { counted, lines, listed, oneLine } from '../../core/text.ts';
import { CHECK_KINDS } from '../../project/abilities/checker.ts';
import { changeLines } from '../../source/edits/change-text.ts';
import { count, flag, projectScope } from '../../toolkit/arguments.ts';
import { defineTool } from '../../toolkit/tool.ts';
import { viewText } from '../../workflows/fix-loop/file-views.ts';
import { FixLoop, needsInstall, type FixResult, type Round } from '../../workflows/fix-loop/fix-loop.ts';
import { USUAL_CHECKS } from '../../workflows/fix-loop/planned-checks.ts';
import { runText } from '../checks/run-text.ts';

const EDIT_CALLS = 'generate_patch {edits: [{path, oldText, newText}]}, apply_patch {patchId, dryRun: false}';

function roundText({ outcome, reason, changes, backupId }: Round, index: number): string {
  const files = changes.length > 0 && listed(changeLines(changes), 5);
  const verdict = outcome === 'stuck' ? 'STILL APPLIED' : outcome;
  const parts = [oneLine(reason, 300), files, backupId && `backup ${backupId}`];
  return `round ${index + 1} ${verdict}: ${parts.filter(Boolean).join('; ')}`;
}

function fixText(result: FixResult): string {
  const { ok, rounds, stopped, source } = result;
  const [verdict, ...details] = runText(result).split('\n');
  const written = rounds.filter(({ backupId }) => backupId);
  const tests = [...new Set(written.flatMap((round) => round.tests ?? []))];
  const story = [
    rounds.length > 0 && `after ${counted(rounds.length, 'round')}`,
    written.length === 0 && (ok ? 'nothing to fix' : 'no file was changed'),
    stopped,
  ];
  return lines(
    `${verdict}: ${story.filter(Boolean).join('; ')}`,
    rounds.map(roundText),
    tests.length > 0 && `Tests were edited. Check that they still ask for the right thing: ${listed(tests)}`,
    details,
    source.map(viewText),
    !ok && `Next: ${needsInstall(result) ? 'run_install' : EDIT_CALLS}, fix_loop.`,
    written.length > 0 && `To undo: restore_backup {backupId}${written.length > 1 ? ', latest first' : ''}.`,
  );
}

export const fixLoop = defineTool({
  name: 'fix_loop',
  effect: 'execute',
  description:
    "Runs the checks and gives each failure with its source. With allowApply and a client that offers sampling, it asks the client's model for fixes until they pass, and rolls back a round that does not help.",
  keywords: 'repair autofix failing tests errors green iterate retry',
  input: {
    checks: z.array(z.enum(CHECK_KINDS)).optional().describe('Default: test, lint, typecheck'),
    maxIterations: count(3, 5),
    allowApply: flag.describe('Without it nothing is written'),
    ...projectScope,
  },
  shows: 'source',
  run({ checks: kinds, maxIterations, allowApply = false, ...scope }, app, call) {
    const checks = { ...scope, kinds: kinds?.length ? kinds : USUAL_CHECKS };
    return new FixLoop(app, { checks, maxIterations, allowApply, describe: runText }, call).run();
  },
  text: fixText,
});
