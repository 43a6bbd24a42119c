import { indent, lines } from '../../core/text.ts';
import { flag, packageName } from '../../toolkit/arguments.ts';
import { defineTool } from '../../toolkit/tool.ts';
import { jobResult, jobResultText, lastLines } from './job-text.ts';

const LINES_OF_FAILURE = 30;
const CHARS_OF_FAILURE = 4000;

function endOf(output: string): { output: string; earlierLines: number } {
  const all = output.split('\n');
  const { text, shown } = lastLines(all, LINES_OF_FAILURE, CHARS_OF_FAILURE);
  return { output: text, earlierLines: all.length - shown };
}

function verdict(ok: boolean, hasSteps: boolean, dryRun = false): string {
  if (dryRun) return `Dry run, nothing was changed.${ok && !hasSteps ? ' There is nothing to do.' : ''}`;
  if (!ok) return 'FAIL, not all is prepared';
  return `${hasSteps ? 'Prepared' : 'There was nothing to do'}. Next: start_dev_server`;
}

export const prepareProject = defineTool({
  name: 'prepare_project',
  effect: 'execute',
  description:
    'Set up a fresh clone so that it can start: package manager, dependencies, .env, app keys, database, migrations. Overwrites nothing.',
  keywords:
    'setup bootstrap first time checkout env example generate key migrate pending seed create sqlite postgres pnpm yarn',
  input: {
    package: packageName,
    seed: flag.describe('Also seed a database that holds no data'),
    dryRun: flag,
    confirm: flag.describe('Migrate or seed a database that holds data or is not local'),
  },
  async run(request, app, call) {
    const found = await (await import('../../workflows/prepare/prepare.ts')).prepareProject(app, request, call);
    const once = (texts: string[]): string[] => [...new Set(texts)];
    return {
      ok: found.isReady,
      steps: found.steps,
      failures: found.failedJobs.map(({ job, output }) => {
        const result = { ...jobResult(job, LINES_OF_FAILURE), ok: false };
        return output ? { ...result, ...endOf(output) } : result;
      }),
      problems: once(found.problems),
      needsConfirm: once(found.held),
      notes: once(found.notes),
      needs: found.needs,
      dryRun: request.dryRun,
    };
  },
  text: ({ ok, steps, failures, problems, needsConfirm, notes, needs, dryRun }) =>
    lines(
      verdict(ok, steps.length > 0, dryRun),
      problems,
      failures.map(jobResultText),
      needsConfirm.map((consequence) => `Left out: it would ${consequence}. To go ahead, repeat with confirm: true.`),
      steps,
      notes,
      needs.length > 0 && ['For the user to supply:', indent(lines(needs))],
    ),
  failed: ({ ok, dryRun }) => !ok && !dryRun,
});
