import type { Dirent } from 'node:fs';
import path from 'node:path';
import { ToolError } from '../../core/errors.ts';
import { entriesOf, statOf, textOf } from '../../core/files.ts';
import { IgnoreRules } from '../../core/ignore-rules.ts';
import type { Workspace } from '../../core/workspace.ts';
import { notFound } from './read.ts';

const MAX_ENTRIES = 400;

export interface Entry {
  /** Relative to the workspace. */
  path: string;
  type: 'file' | 'directory' | 'link';
}

export interface Listing {
  path: string;
  /** Each folder is followed by what it holds. */
  entries: Entry[];
  ignored: number;
  /** Entries that were seen but did not fit. */
  omitted: number;
}

interface Folder {
  /** With a final slash; empty for the root. */
  prefix: string;
  rules: IgnoreRules;
}

function enter(workspace: Workspace, prefix: string, inherited: IgnoreRules): Folder {
  const file = workspace.find(`${prefix}.gitignore`);
  return { prefix, rules: inherited.inside(prefix, file && textOf(file.absolute)) };
}

/** A folder that is asked for by name is listed even if it is ignored. */
function startingFolder(workspace: Workspace, relative: string): Folder {
  if (path.isAbsolute(relative)) return { prefix: `${relative}/`, rules: new IgnoreRules() };
  let folder = enter(workspace, '', new IgnoreRules());
  for (const name of relative === '.' ? [] : relative.split('/')) {
    const prefix = `${folder.prefix}${name}/`;
    folder = enter(workspace, prefix, folder.rules.ignores(prefix) ? new IgnoreRules() : folder.rules);
  }
  return folder;
}

function typeOf(entry: Dirent): Entry['type'] {
  return entry.isDirectory() ? 'directory' : entry.isSymbolicLink() ? 'link' : 'file';
}

/** Level by level, so that what does not fit is the deepest. Follows no links. */
export function listFolder(workspace: Workspace, input: string, depth: number, includeIgnored: boolean): Listing {
  const start = workspace.openable(input);
  const stats = statOf(start.absolute);
  if (!stats) throw notFound(start);
  if (!stats.isDirectory()) throw new ToolError(`${start.relative} is a file. read_file shows it.`);
  const listing: Listing = { path: start.relative, entries: [], ignored: 0, omitted: 0 };
  const visit = (folder: Folder): string[] =>
    entriesOf(path.resolve(workspace.root.absolute, folder.prefix)).flatMap((entry) => {
      const relative = folder.prefix + entry.name;
      const spelled = entry.isDirectory() ? `${relative}/` : relative;
      const isForeign = workspace.kinds.foreignFolders.has(entry.name);
      if (!includeIgnored && (isForeign || folder.rules.ignores(spelled))) listing.ignored++;
      else if (listing.entries.length >= MAX_ENTRIES) listing.omitted++;
      else if (listing.entries.push({ path: relative, type: typeOf(entry) }) && entry.isDirectory()) return [spelled];
      return [];
    });
  let level = [startingFolder(workspace, start.relative)];
  for (let left = depth; left > 0; left--) {
    level = level.flatMap((folder) => visit(folder).map((prefix) => enter(workspace, prefix, folder.rules)));
  }
  const key = (entry: Entry): string => entry.path.replaceAll('/', '\0');
  return { ...listing, entries: listing.entries.toSorted((a, b) => (key(a) < key(b) ? -1 : 1)) };
}
