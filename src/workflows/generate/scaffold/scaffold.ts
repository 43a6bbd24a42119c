import { mkdirSync, rmdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import type { App } from '../../../core/app.ts';
import type { Call } from '../../../core/call.ts';
import { messageOf, ToolError } from '../../../core/errors.ts';
import { entriesOf, statOf } from '../../../core/files.ts';
import { sourceFiles } from '../../../core/source-files.ts';
import { clip, listed } from '../../../core/text.ts';
import { isInside, type WorkspacePath } from '../../../core/workspace.ts';
import type { Template } from '../../../project/abilities/template.ts';
import { Site } from '../../../project/site.ts';

export interface ScaffoldRequest {
  template: string;
  /** The new folder, whose last part names the package. `.` is the workspace itself. */
  name: string;
  install?: boolean;
  dryRun?: boolean;
}

export interface Scaffolded {
  template: string;
  /** Relative to the workspace. */
  directory: string;
  origin: string;
  applied: boolean;
  /** False where packages remain to be installed. */
  installed: boolean;
  /** Without what git would ignore. In a dry run, empty where a generator decides them. */
  files: string[];
  notes: string[];
}

/** What a folder may hold and still count as empty. No template writes these. */
const INCIDENTAL = ['.git', '.web-dev-mcp', '.DS_Store', '.idea', '.mcp.json', '.claude', '.cursor'];
const PACKAGE_NAME = /^(?!node_modules$)[a-z0-9](?:[a-z0-9._-]{0,98}[a-z0-9])?$/;

function packageNameOf(name: string, dir: WorkspacePath): string {
  const folder = path.basename(dir.absolute);
  const usable =
    folder
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, '-')
      .replace(/^-|-$/g, '')
      .slice(0, 100) || 'app';
  if (dir.relative === '.') return PACKAGE_NAME.test(usable) ? usable : 'app';
  if (PACKAGE_NAME.test(folder)) return folder;
  throw new ToolError(
    `${JSON.stringify(clip(name, 80))} cannot name a project. Use lower-case letters, digits and "-", as in ${usable}.`,
  );
}

function assertEmpty(dir: WorkspacePath): void {
  if (statOf(dir.absolute)?.isDirectory() === false)
    throw new ToolError(`${dir.relative} is a file. Choose another name.`);
  const held = entriesOf(dir.absolute).flatMap(({ name }) => (INCIDENTAL.includes(name) ? [] : name));
  if (held.length === 0) return;
  const subject = dir.relative === '.' ? 'The workspace' : dir.relative;
  throw new ToolError(`${subject} is not empty (${listed(held, 4)}). Nothing was changed. Name a new folder.`);
}

/** Makes the folder, and gives a function that removes all that has been made since. */
function claim(dir: WorkspacePath): () => void {
  const before = new Set(entriesOf(dir.absolute).map(({ name }) => name));
  const topmost = mkdirSync(dir.absolute, { recursive: true });
  return () => {
    const made = entriesOf(dir.absolute).filter(({ name }) => !before.has(name) && !INCIDENTAL.includes(name));
    const doomed = topmost ? [dir.absolute] : made.map(({ name }) => path.join(dir.absolute, name));
    for (const entry of doomed) rmSync(entry, { recursive: true, force: true, maxRetries: 3 });
    // Parents that were made for it go too, unless something else has moved in.
    for (let above = path.dirname(dir.absolute); topmost && isInside(topmost, above); above = path.dirname(above)) {
      if (entriesOf(above).length === 0) rmdirSync(above);
    }
  };
}

/** Makes a whole project, or nothing. */
export async function scaffold(
  app: App,
  template: Template,
  request: ScaffoldRequest,
  call: Call,
): Promise<Scaffolded> {
  const { template: templateName, install = true, dryRun } = request;
  const dir = app.workspace.writable(request.name);
  const name = packageNameOf(request.name, dir);
  assertEmpty(dir);

  const notes: string[] = [];
  const result = (files: string[]): Scaffolded => ({
    template: templateName,
    directory: dir.relative,
    origin: template.origin,
    applied: !dryRun,
    installed: install || template.hasNoDependencies === true,
    files: files.map((file) => path.posix.join(dir.relative, file)),
    notes,
  });
  if (dryRun) return result(Object.keys(template.files?.(name) ?? {}));

  const undo = claim(dir);
  try {
    await template.build(new Site({ app, call, install, notes }, dir, name));
  } catch (error) {
    undo();
    call.signal.throwIfAborted();
    throw new ToolError(`${messageOf(error)}\nNothing was left behind. Remove the cause and repeat this call.`);
  }
  return result([...sourceFiles(app.workspace, dir)]);
}
