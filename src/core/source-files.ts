import path from 'node:path';
import { entriesOf, statOf, textOf } from './files.ts';
import { IgnoreRules } from './ignore-rules.ts';
import type { Workspace, WorkspacePath } from './workspace.ts';

const MAX_FILES = 50_000;
const CLOCK_TICK_MS = 16;

function* walk(
  folder: string,
  prefix: string,
  inherited: IgnoreRules,
  skipped: ReadonlySet<string>,
): Generator<string> {
  const rules = inherited.inside(prefix, textOf(path.join(folder, '.gitignore')));
  for (const entry of entriesOf(folder)) {
    const relative = prefix + entry.name + (entry.isDirectory() ? '/' : '');
    if (rules.ignores(relative)) continue;
    if (entry.isFile()) yield relative;
    if (entry.isDirectory() && !skipped.has(entry.name)) {
      yield* walk(path.join(folder, entry.name), relative, rules, skipped);
    }
  }
}

/** The files under a folder that git would not ignore, relative to it. Follows no links; stops at 50,000. */
export function* sourceFiles(workspace: Workspace, folder = workspace.root): Generator<string> {
  let count = 0;
  for (const file of walk(folder.absolute, '', new IgnoreRules(), workspace.kinds.foreignFolders)) {
    if (++count > MAX_FILES) return;
    yield file;
  }
}

/** Those that people wrote: nothing that a build or the running app did. */
export function writtenFiles(workspace: Workspace, folder = workspace.root): string[] {
  return [...sourceFiles(workspace, folder)].filter((file) => !workspace.kinds.isOutput(folder.absolute, file));
}

/** A time that every later edit is after: the clock that stamps files lags ours by up to a tick. */
export const beforeNextEdit = (): number => Date.now() - CLOCK_TICK_MS;

export function filesEditedSince(workspace: Workspace, folder: WorkspacePath, time: number): string[] {
  const isEdited = (file: string): boolean => (statOf(path.join(folder.absolute, file))?.ctimeMs ?? 0) > time;
  return [...sourceFiles(workspace, folder)].filter((file) => !file.endsWith('.log') && isEdited(file));
}

/** Gives a test of whether a file has changed since now. It compares stamps, so no clock can lag. */
export function watchForEdits(workspace: Workspace, folder = workspace.root): (file: string) => boolean {
  const stampOf = (file: string): string => {
    const stats = statOf(path.join(folder.absolute, file));
    return `${stats?.ctimeMs} ${stats?.size}`;
  };
  const stamps = new Map([...sourceFiles(workspace, folder)].map((file) => [file, stampOf(file)]));
  return (file) => stamps.has(file) && stamps.get(file) !== stampOf(file);
}
