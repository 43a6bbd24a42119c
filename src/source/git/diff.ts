import { lstatSync } from 'node:fs';
import { ToolError } from '../../core/errors.ts';
import { isSensitiveFile } from '../../core/secrets/sensitive-files.ts';
import { isToolConfig, maskToolConfig } from '../../core/secrets/tool-config.ts';
import type { Workspace } from '../../core/workspace.ts';
import { compare, diffText, type FileDiff } from '../edits/write-diff.ts';
import { decoded } from '../files/byte-text.ts';
import { stateOf } from '../files/content.ts';
import { maskKeyLines } from '../files/masking.ts';
import type { Repository } from './repository.ts';
import { changedFiles } from './status.ts';

const MAX_DIFF_BYTES = 500_000;
const UNTRACKED_READ = 200;
const MAX_UNTRACKED_BYTES = 500_000;
/** Git heads a hunk with an earlier line that starts with a letter, which may be a line of a private key. */
const BARE_HEADING = /^(@@ [-+\d, ]+ @@) [\w+/=\\]+\r?$/gm;

/** Without `staged` or `ref`: every uncommitted change, untracked files included. */
export interface DiffScope {
  /** True: the index against HEAD or `ref`. False: the working tree against the index. */
  staged?: boolean;
  /** A commit to compare the working tree with, or a range of two. */
  ref?: string;
  path?: string;
}

export interface FileStat {
  path: string;
  /** The old path of a renamed file. */
  from?: string;
  insertions: number;
  deletions: number;
  binary?: boolean;
  untracked?: boolean;
  /** An untracked file that was not read, being a link, too large or one of too many. */
  uncounted?: boolean;
}

export interface DiffStat {
  files: FileStat[];
  insertions: number;
  deletions: number;
}

export interface Diff extends DiffStat {
  diff: string;
  /** Changed files that may hold secrets, left out of `diff`. */
  hidden: string[];
  truncated: boolean;
}

const OPTIONS =
  '--no-ext-diff --no-textconv --no-color --find-renames --submodule=short --ignore-submodules=dirty'.split(' ');

async function comparison(repository: Repository, { staged, ref }: DiffScope): Promise<string[]> {
  if (staged && ref?.includes('..')) throw new ToolError('A range compares two commits. Leave out staged.');
  if (ref !== undefined) return [...(staged ? ['--cached'] : []), await repository.revision(ref)];
  if (staged !== undefined) return [staged ? '--cached' : '--ours'];
  const head = await repository.commitOf('HEAD');
  return [head ?? (await repository.query(['hash-object', '-t', 'tree', '--stdin'])).trim()];
}

/** Paths come from the repository's root, because `--relative` misses files in conflict. */
function parseNumstat(output: string, prefix: string): FileStat[] {
  const records = output.split('\0');
  // By path, because a file in conflict is listed twice.
  const files = new Map<string, FileStat>();
  for (let at = 0; at < records.length - 1; at++) {
    const [added = '', removed = '', ...name] = records[at]?.split('\t') ?? [];
    const from = name.join('') === '' ? records[++at]?.slice(prefix.length) : undefined;
    const path = (from === undefined ? name.join('\t') : (records[++at] ?? '')).slice(prefix.length);
    const binary = added === '-' || undefined;
    files.set(path, { path, from, insertions: Number(added) || 0, deletions: Number(removed) || 0, binary });
  }
  return [...files.values()];
}

async function asNewFile(workspace: Workspace, path: string): Promise<FileDiff | undefined> {
  try {
    const file = workspace.resolve(path);
    const stats = lstatSync(file.absolute);
    return stats.isFile() && stats.size <= MAX_UNTRACKED_BYTES
      ? await compare({ file, after: stateOf(file) })
      : undefined;
  } catch {
    return undefined;
  }
}

async function survey(
  repository: Repository,
  scope: DiffScope,
): Promise<{ stat: DiffStat; sides: string[]; newFiles: FileDiff[] }> {
  const within = repository.scope(scope.path);
  const sides = await comparison(repository, scope);
  const isEverything = scope.staged === undefined && scope.ref === undefined;
  const [numstat, changed] = await Promise.all([
    repository.query(['diff', ...OPTIONS, '--no-relative', '--numstat', '-z', ...sides, '--', within]),
    isEverything ? changedFiles(repository, [within]) : undefined,
  ]);
  const files = parseNumstat(numstat, repository.prefix);
  const newFiles: FileDiff[] = [];
  for (const [index, path] of (changed?.untracked ?? []).entries()) {
    const diff = index < UNTRACKED_READ ? await asNewFile(repository.app.workspace, path) : undefined;
    if (diff) newFiles.push(diff);
    const facts = { binary: diff?.binary || undefined, untracked: true, uncounted: !diff || undefined };
    files.push({ path, insertions: diff?.added ?? 0, deletions: 0, ...facts });
  }
  const total = (key: 'insertions' | 'deletions'): number => files.reduce((sum, file) => sum + file[key], 0);
  return { stat: { files, insertions: total('insertions'), deletions: total('deletions') }, sides, newFiles };
}

/** One file's part of a diff. A token that it takes out of a tool's settings is known from nowhere else. */
function maskSettings(part: string): string {
  const names = [...part.slice(0, part.indexOf('\n@@')).matchAll(/^(?:---|\+\+\+) "?[ab]\/(.*?)"?\t?$/gm)];
  return names.some(([, name = '']) => isToolConfig(name)) ? maskToolConfig(part) : part;
}

export async function readDiffStat(repository: Repository, scope: DiffScope): Promise<DiffStat> {
  return (await survey(repository, scope)).stat;
}

export async function readDiff(repository: Repository, scope: DiffScope): Promise<Diff> {
  const { stat, sides, newFiles } = await survey(repository, scope);
  // Both names of a renamed file: its new, harmless name would show the whole of it.
  const hidden = stat.files
    .map(({ path, from }) => (from ? [from, path] : [path]))
    .filter((names) => names.some(isSensitiveFile))
    .flat();
  const pathspecs = [repository.scope(scope.path), ...hidden.map((path) => `:(exclude,literal)${path}`)];
  const args = ['diff', ...OPTIONS, '--relative', '--src-prefix=a/', '--dst-prefix=b/', ...sides, '--', ...pathspecs];
  let whole = await repository.queryStart(args, MAX_DIFF_BYTES);
  let truncated = Buffer.byteLength(whole) > MAX_DIFF_BYTES;
  for (const diff of newFiles.filter(({ file }) => !isSensitiveFile(file.relative))) {
    truncated ||= whole.length > MAX_DIFF_BYTES;
    if (!truncated) whole += decoded(diffText(diff));
  }
  whole = whole
    .replace(BARE_HEADING, '$1')
    .split(/^(?=diff --git )/m)
    .map(maskSettings)
    .join('');
  // Cut at a line's end: half a secret would not be recognised.
  return { ...stat, diff: maskKeyLines(whole.slice(0, whole.lastIndexOf('\n') + 1)), hidden, truncated };
}
