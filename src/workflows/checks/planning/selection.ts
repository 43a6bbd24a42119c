import path from 'node:path';
import type { App } from '../../../core/app.ts';
import { ToolError } from '../../../core/errors.ts';
import { statOf, textOf } from '../../../core/files.ts';
import { clip } from '../../../core/text.ts';
import { isInside, type WorkspacePath } from '../../../core/workspace.ts';
import type { Checker, CheckKind } from '../../../project/abilities/checker.ts';
import type { Package } from '../../../project/package.ts';
import { inferredTask, type Task } from './tasks.ts';

// The caller's `files`: which they are, and which checker gets which.

export interface Assignment extends Task {
  /** Relative to the package. Empty means everything. */
  files: string[];
}

const MAX_FILES = 1000;

async function matchesOf(app: App, given: string, base: WorkspacePath): Promise<WorkspacePath[]> {
  const exact = app.workspace.resolve(given, base);
  if (statOf(exact.absolute)) return [exact];
  if (!/[*{]/.test(given) || given.includes('..') || path.isAbsolute(given)) return [];
  const { glob } = await import('tinyglobby');
  const found = await glob(given, {
    cwd: base.absolute,
    ignore: app.workspace.kinds.foreignGlobs,
    followSymbolicLinks: false,
  });
  return found.flatMap((file) => app.workspace.find(file, base) ?? []);
}

export async function resolveFiles(app: App, given: string[], named: Package | undefined): Promise<WorkspacePath[]> {
  const files: WorkspacePath[] = [];
  for (const one of given) {
    const inWorkspace = await matchesOf(app, one, app.workspace.root);
    const inScope = inWorkspace.filter(({ absolute }) => !named || isInside(named.dir.absolute, absolute));
    const found = inScope.length === 0 && named ? await matchesOf(app, one, named.dir) : inScope;
    if (found.length === 0) {
      const where = named?.dir.relative ?? 'the workspace';
      throw new ToolError(
        `${JSON.stringify(clip(one, 200))} is no file or folder in ${where}. Paths are relative to the workspace.`,
      );
    }
    files.push(...found);
  }
  if (files.length > MAX_FILES) throw new ToolError(`files matches over ${MAX_FILES} files. Name their folder.`);
  return files;
}

/** Gives each task the files it can read. A test file that another runner claims (Playwright's) goes to that one. */
export function assignFiles(
  pkg: Package,
  kind: CheckKind,
  tasks: Task[],
  files: WorkspacePath[],
  known: Checker[],
): Assignment[] {
  if (files.some(({ absolute }) => isInside(absolute, pkg.dir.absolute)))
    return tasks.map((task) => ({ ...task, files: [] }));
  const assigned = new Map<Task, string[]>(tasks.map((task) => [task, []]));
  for (const { absolute } of files) {
    const isFolder = statOf(absolute)?.isDirectory() === true;
    const source = kind === 'test' ? (textOf(absolute) ?? '') : '';
    const claimant = known.find((checker) => checker.kind === kind && checker.claims?.(source));
    const takes = (wanted: Checker['extensions']): boolean =>
      Array.isArray(wanted) ? pkg.workspace.kinds.is(absolute, ...wanted) : (wanted?.test(absolute) ?? true);
    const takers = claimant
      ? [[...assigned.keys()].find(({ checker }) => checker === claimant) ?? inferredTask(pkg, claimant)]
      : tasks.filter(({ checker }) => isFolder || takes(checker.extensions));
    // A name that begins with a dash would be read as an option.
    const relative = path
      .relative(pkg.dir.absolute, absolute)
      .replaceAll(path.sep, '/')
      .replace(/^(?=[-@])/, './');
    for (const task of takers) assigned.set(task, [...(assigned.get(task) ?? []), relative]);
  }
  return [...assigned].flatMap(([task, own]) => (own.length > 0 ? [{ ...task, files: own }] : []));
}
