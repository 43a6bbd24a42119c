import path from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { entriesOf, statOf, textOf } from './files.ts';
import type { WorkspacePath } from './workspace.ts';

/** Dependencies, caches and our own files: never the user's source, whatever the ignore files say. */
export const FOREIGN_FOLDERS: ReadonlySet<string> = new Set(
  '.git .web-dev-mcp node_modules vendor .next .nuxt .output .svelte-kit .turbo .venv venv __pycache__'.split(' '),
);

const MAX_FILES = 50_000;
const CLOCK_TICK_MS = 16;

interface Rules {
  base: string;
  rules: Ignore;
}

function* walk(folder: string, prefix: string, inherited: Rules[]): Generator<string> {
  const own = textOf(path.join(folder, '.gitignore'));
  const active = own
    ? [...inherited, { base: prefix, rules: ignore({ allowRelativePaths: true }).add(own) }]
    : inherited;
  for (const entry of entriesOf(folder)) {
    const relative = prefix + entry.name + (entry.isDirectory() ? '/' : '');
    if (active.some(({ base, rules }) => rules.ignores(relative.slice(base.length)))) continue;
    if (entry.isFile()) yield relative;
    if (entry.isDirectory() && !FOREIGN_FOLDERS.has(entry.name)) {
      yield* walk(path.join(folder, entry.name), relative, active);
    }
  }
}

/** The files under a folder that git would not ignore, relative to it. Follows no links; stops at 50,000. */
export function* sourceFiles(folder: WorkspacePath): Generator<string> {
  let count = 0;
  for (const file of walk(folder.absolute, '', [])) {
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
