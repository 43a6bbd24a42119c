import path from 'node:path';
import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { roleOf } from '../../core/file-roles.ts';
import { statOf } from '../../core/files.ts';
import { listed } from '../../core/text.ts';
import { Backups } from '../../source/edits/backups.ts';
import { Git } from '../../source/git/git.ts';
import { repositoryRootOf } from '../../source/repository-root.ts';
import type { PastedRun } from '../checks/analysis/pasted.ts';
import type { CheckResult, CheckRun } from '../checks/check-run.ts';
import { readCorpus } from '../relevance/corpus.ts';
import { ImportGraph } from '../relevance/import-graph.ts';
import { commitMessage, type ChangedPart } from './commit-message.ts';
import { diffFacts } from './diff-facts.ts';
import { evasionIn } from './evasions.ts';
import { USUAL_CHECKS } from './planned-checks.ts';
import { reachOf } from './reach.ts';
import { risksOf } from './risks.ts';

export interface SummarizedFile extends ChangedPart {
  from?: string;
  /** Absent where the lines were not counted. */
  insertions?: number;
  deletions?: number;
}

export interface ReportedRun {
  run: CheckRun;

  /** Changed files that were edited after it began. */
  editedSince: string[];
}

export interface Summary {
  /** Without a repository, only the changes made through this server are known. */
  basis: 'git' | 'backups';
  files: SummarizedFile[];
  commitMessage?: string;
  /** What a reviewer should look at. */
  review: string[];
  runs: ReportedRun[];
  /** Results that the caller brought, which the server did not see happen. */
  given?: PastedRun;
  notChecked: string[];
}

export interface SummaryRequest {
  /** Runs of this server, newest first. */
  runs: CheckRun[];
  given?: PastedRun;
  intent?: string;
}

interface Changes {
  files: SummarizedFile[];
  review: string[];
}

const MOST_EXAMINED = 30;
const NO_NAMES = { added: [], removed: [], changed: [] };

async function uncommitted(app: App, call: Call): Promise<Changes> {
  const git = app.use(Git);
  const [{ files: stats, diff, hidden, truncated }, status] = await Promise.all([git.diff({}, call), git.status(call)]);
  const facts = diffFacts(diff);
  const states = new Map([...status.unstaged, ...status.staged].map((file) => [file.path, file.state]));
  for (const file of status.unstaged) if (file.state === 'deleted') states.set(file.path, file.state);
  const files = stats.map(
    ({ path: file, from, insertions, deletions, untracked, binary, uncounted }): SummarizedFile => {
      const state = from ? 'renamed' : untracked ? 'added' : (states.get(file) ?? 'modified');
      const { added, removed, changed } = (/^(?:code|test)$/.test(roleOf(file)) && facts.get(file)) || NO_NAMES;
      return {
        path: file,
        state,
        from,
        added,
        removed,
        changed,
        ...(!binary && !uncounted && { insertions, deletions }),
      };
    },
  );
  const isNew = new Set(files.filter(({ state }) => state === 'added').map((file) => file.path));
  const review = [
    status.conflicted.length > 0 && `Conflicts are unresolved in ${listed(status.conflicted)}`,
    hidden.length > 0 && `${listed(hidden)} may hold secrets: leave it out of the commit`,
    ...[...facts.values()]
      .filter((change) => !isNew.has(change.path) || roleOf(change.path) === 'code')
      .flatMap((change) => evasionIn(change) ?? [])
      .map((evasion) => `This ${evasion}`),
    truncated && 'The diff is too big to read whole, so these notes cover only its start',
  ];
  return { files, review: review.flatMap((note) => note || []) };
}

async function backedUp(app: App): Promise<Changes> {
  const paths = new Set((await app.use(Backups).list()).flatMap(({ files }) => files));
  const files = [...paths].flatMap((name) => app.workspace.find(name) ?? []);
  return {
    files: files.map(({ relative, absolute }) => ({
      path: relative,
      state: statOf(absolute) ? 'modified' : 'deleted',
      ...NO_NAMES,
    })),
    review: [],
  };
}

/** A deleted file has no time of its own, but its folder changed when it went. */
function changedAt(app: App, file: string): number {
  const stats = statOf(path.join(app.workspace.root.absolute, file));
  if (stats) return stats.ctimeMs;
  const folder = path.posix.dirname(file);
  return folder === '.' ? 0 : changedAt(app, folder);
}

/** The newest run, and older ones for what no newer one repeated: a run of one test does not stand for the suite. */
function latestOfEachCheck(runs: CheckRun[]): CheckRun[] {
  const mostTests = new Map<string, number>();
  const addsSomething = ({ kind, package: folder, checker, tests }: CheckResult): boolean => {
    const [key, count] = [`${kind} ${checker} ${folder}`, tests ? tests.passed + tests.failed : 0];
    if (count <= (mostTests.get(key) ?? -1)) return false;
    mostTests.set(key, count);
    return true;
  };
  return runs.filter(({ checks }) => checks.filter(addsSomething).length > 0);
}

export async function summarize(app: App, { runs, given, intent = '' }: SummaryRequest, call: Call): Promise<Summary> {
  const basis = repositoryRootOf(app.workspace.root.absolute) ? 'git' : 'backups';
  const { files, review } = await (basis === 'git' ? uncommitted(app, call) : backedUp(app));
  const paths = files.map((file) => file.path);
  const reported = latestOfEachCheck(runs).map((run): ReportedRun => {
    return {
      run,

      editedSince: paths.filter((file) => Math.floor(changedAt(app, file)) > run.startedAt),
    };
  });

  const { texts } = await readCorpus(app.workspace, call.signal);
  const graph = new ImportGraph(app.workspace, texts);
  const examined = paths
    .filter((file) => texts.has(file))
    .slice(0, MOST_EXAMINED)
    .map((file) => ({ path: file, text: texts.get(file) ?? '', ...reachOf(file, texts.keys(), graph) }));
  const untested = examined.filter((file) => roleOf(file.path) === 'code' && file.tests.length === 0);
  const current = reported.filter(({ editedSince }) => editedSince.length === 0).flatMap(({ run }) => run.checks);
  const notRun = [...USUAL_CHECKS, 'build'].filter((kind) => !current.some((check) => check.kind === kind));
  const notChecked = [
    notRun.length > 0 && `not run ${given ? 'by this server ' : ''}on these changes: ${notRun.join(', ')}`,
    untested.length > 0 &&
      `no test imports or is named after ${listed(
        untested.map((file) => file.path),
        5,
      )}`,
  ];
  return {
    basis,
    files,
    commitMessage: files.length > 0 ? commitMessage(files, intent) : undefined,
    review: [...review, ...examined.flatMap((file) => risksOf(app, file))],
    runs: reported,
    given,
    notChecked: notChecked.flatMap((note) => note || []),
  };
}
