import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { BUNDLED } from '../../core/file-kinds.ts';
import { statOf } from '../../core/files.ts';
import { sourceFiles } from '../../core/source-files.ts';
import type { Workspace, WorkspacePath } from '../../core/workspace.ts';

export interface Edits {
  /** Changed, added or removed, relative to the folder. */
  files: string[];
  /** When the last of them was, or 0. */
  at: number;
}

/** A look that takes longer than this is too dear to make before every action. */
const AFFORDABLE_MS = 60;
const SECONDS_BETWEEN_DEAR_LOOKS = 3;
/** How long a dev server's own watcher may take to notice an edit. */
const WATCHER_LAG_MS = 400;

/** Tells which code has changed between two looks at a folder. */
export class EditWatch {
  private known: Map<string, number>;
  private nextLook = 0;

  constructor(
    private readonly workspace: Workspace,
    private readonly folder: WorkspacePath,
  ) {
    this.known = this.read();
  }

  /** Resolves once the dev server has had time to notice them too. */
  async take(thorough: boolean): Promise<Edits> {
    const began = Date.now();
    if (!thorough && began < this.nextLook) return { files: [], at: 0 };
    const [before, now] = [this.known, this.read()];
    this.known = now;
    this.nextLook = Date.now() - began > AFFORDABLE_MS ? began + 1000 * SECONDS_BETWEEN_DEAR_LOOKS : 0;
    const files = [...new Set([...now.keys(), ...before.keys()])].filter((file) => now.get(file) !== before.get(file));
    const at = files.reduce((latest, file) => Math.max(latest, Math.min(now.get(file) ?? began, began)), 0);
    if (at + WATCHER_LAG_MS > Date.now()) await sleep(at + WATCHER_LAG_MS - Date.now());
    return { files, at };
  }

  private read(): Map<string, number> {
    const files = [...sourceFiles(this.workspace, this.folder)].filter(
      (file) => (this.workspace.kinds.is(file, ...BUNDLED) || file.endsWith('.md')) && !file.endsWith('.d.ts'),
    );
    return new Map(files.map((file) => [file, statOf(path.join(this.folder.absolute, file))?.ctimeMs ?? 0]));
  }
}
