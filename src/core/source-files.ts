import path from 'node:path';
import { entriesOf, textOf } from './files.ts';
import { IgnoreRules } from './ignore-rules.ts';
import type { Workspace } from './workspace.ts';

const MAX_FILES = 50_000;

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
