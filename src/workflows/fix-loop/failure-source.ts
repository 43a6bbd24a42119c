import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { roleOf } from '../../core/file-roles.ts';
import type { CheckRun } from '../checks/check-run.ts';
import type { Ranking } from '../relevance/rank.ts';
import { viewFiles, type FileView, type WantedFile } from './file-views.ts';

const MOST_PROBLEMS = 12;
const MOST_FAILING_FILES = 5;
const MOST_GUESSES = 2;
const MOST_CAUSES = 3;
const GUESS = "a guess, from the failure's words";

/** What the failing files import, the likeliest first. Behind a test, also what that imports. */
function causesOf(failing: string[], { files: ranked, graph }: Ranking): WantedFile[] {
  const importsOf = (files: string[]): string[] => files.flatMap((file) => graph.importsOf(file));
  const isCode = (file: string): boolean => roleOf(file) === 'code';
  const tests = failing.filter((file) => roleOf(file) === 'test');
  const tested = importsOf(tests).filter(isCode);
  const reachable = new Set([...importsOf(failing), ...importsOf(tested)]);
  // A test that reaches the app over HTTP imports none of it, which leaves only the words to go by.
  const isUnguided = tests.length > 0 && tested.length === 0;
  const likely = ranked.map(({ path }) => path).filter((path) => isCode(path) && (isUnguided || reachable.has(path)));
  return [...new Set([...likely, ...tested])].map((path) => ({
    path,
    lines: ranked.find((file) => file.path === path)?.lines,
    reasons: [reachable.has(path) ? 'used by the failing code' : GUESS],
  }));
}

/** The code that a failed run points at, and the code behind it: a test fails in one file because of another. */
export async function failureSource(app: App, run: CheckRun, budget: number, { signal }: Call): Promise<FileView[]> {
  const errors = run.diagnostics.filter(({ severity }) => severity === 'error').slice(0, MOST_PROBLEMS);
  const linesByFile = new Map<string, number[]>();
  for (const { file, line } of [...errors, ...errors.flatMap(({ callers = [] }) => callers)]) {
    if (file) linesByFile.set(file, [...new Set([...(linesByFile.get(file) ?? []), ...(line ? [line] : [])])]);
  }
  const failing = [...linesByFile].slice(0, MOST_FAILING_FILES).map(([path, lines]): WantedFile => ({ path, lines }));

  // A linter's complaint is mended where it is made.
  const deep = errors.filter(({ kind }) => kind !== 'lint' && kind !== 'format');
  const outputs = run.checks.flatMap(({ output }) => output ?? []);
  const clues = [...deep.flatMap(({ test, excerpt, message }) => [test, excerpt, message]), ...outputs];
  const { rankFiles } = await import('../relevance/rank.ts');
  const ranking = await rankFiles(app.workspace, clues.join('\n'), { signal });
  const hasUnplaced = outputs.length > 0 || deep.some(({ file }) => !file);
  const guesses = (hasUnplaced ? ranking.files : [])
    .filter(({ path }) => !linesByFile.has(path) && /^(?:code|test)$/.test(roleOf(path)))
    .slice(0, MOST_GUESSES)
    .map(({ path, lines }): WantedFile => ({ path, lines, reasons: [GUESS] }));

  const known = [...failing, ...guesses];
  const causes = causesOf([...deep.flatMap(({ file }) => file ?? []), ...guesses.map(({ path }) => path)], ranking)
    .filter((cause) => known.every(({ path }) => path !== cause.path))
    .slice(0, MOST_CAUSES);
  return viewFiles(app, [...known, ...causes], budget).filter(({ excerpts }) => excerpts.length > 0);
}
