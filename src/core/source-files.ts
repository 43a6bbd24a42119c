import path from 'node:path';
import { entriesOf, statOf, textOf } from './files.ts';
import { IgnoreRules } from './ignore-rules.ts';
import type { WorkspacePath } from './workspace.ts';

/** Dependencies, caches and our own files: never the user's source, whatever the ignore files say. */
export const FOREIGN_FOLDERS: ReadonlySet<string> = new Set(
  '.git .web-dev-mcp node_modules vendor .next .nuxt .output .svelte-kit .turbo .venv venv __pycache__'.split(' '),
);

export const FOREIGN_GLOBS = [...FOREIGN_FOLDERS].map((name) => `**/${name}/**`);

const MAX_FILES = 50_000;
const CLOCK_TICK_MS = 16;

function* walk(folder: string, prefix: string, inherited: IgnoreRules): Generator<string> {
  const rules = inherited.inside(prefix, textOf(path.join(folder, '.gitignore')));
  for (const entry of entriesOf(folder)) {
    const relative = prefix + entry.name + (entry.isDirectory() ? '/' : '');
    if (rules.ignores(relative)) continue;
    if (entry.isFile()) yield relative;
    if (entry.isDirectory() && !FOREIGN_FOLDERS.has(entry.name)) {
      yield* walk(path.join(folder, entry.name), relative, rules);
    }
  }
}

/** The files under a folder that git would not ignore, relative to it. Follows no links; stops at 50,000. */
export function* sourceFiles(folder: WorkspacePath): Generator<string> {
  let count = 0;
  for (const file of walk(folder.absolute, '', new IgnoreRules())) {
    if (++count > MAX_FILES) return;
    yield file;
  }
}

/** A time that every later edit is after: the clock that stamps files lags ours by up to a tick. */
export const beforeNextEdit = (): number => Date.now() - CLOCK_TICK_MS;

export function filesEditedSince(folder: WorkspacePath, time: number): string[] {
  const isEdited = (file: string): boolean => (statOf(path.join(folder.absolute, file))?.ctimeMs ?? 0) > time;
  return [...sourceFiles(folder)].filter((file) => !file.endsWith('.log') && isEdited(file));
}

/** Gives a test of whether a file has changed since now. It compares stamps, so no clock can lag. */
export function watchForEdits(folder: WorkspacePath): (file: string) => boolean {
  const stampOf = (file: string): string => {
    const stats = statOf(path.join(folder.absolute, file));
    return `${stats?.ctimeMs} ${stats?.size}`;
  };
  const stamps = new Map([...sourceFiles(folder)].map((file) => [file, stampOf(file)]));
  return (file) => stamps.has(file) && stamps.get(file) !== stampOf(file);
}
