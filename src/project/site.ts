import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { App } from '../core/app.ts';
import type { Call } from '../core/call.ts';
import { ToolError } from '../core/errors.ts';
import { entriesOf, statOf } from '../core/files.ts';
import { parseJsonFile, type JsonObject } from '../core/json.ts';
import type { Command } from '../core/runner/command.ts';
import type { RunOptions } from '../core/runner/runner.ts';
import { clip, lines, oneLine } from '../core/text.ts';
import type { WorkspacePath } from '../core/workspace.ts';
import type { Package } from './package.ts';
import { Project } from './project.ts';

/** Text, or an object to write as JSON. */
export type Files = Record<string, string | JsonObject>;

export interface Work {
  app: App;
  call: Call;
  install: boolean;
  notes: string[];
}

const STAGING = '.scaffolding';

/** The folder of a project that is being made. Nothing in it is the user's yet, so it is written without backups. */
export class Site {
  constructor(
    readonly work: Work,
    readonly dir: WorkspacePath,
    /** The package's name. */
    readonly name: string,
  ) {
    mkdirSync(dir.absolute, { recursive: true });
  }

  /** Read afresh at each use. */
  get pkg(): Package {
    return this.work.app.use(Project).owning(this.dir.relative);
  }

  part(folder: string): Site {
    return new Site(this.work, this.work.app.workspace.resolve(folder, this.dir), folder);
  }

  has(file: string): boolean {
    return statOf(this.pathOf(file)) !== undefined;
  }

  pathOf(file: string): string {
    return path.join(this.dir.absolute, file);
  }

  text(file: string): string {
    if (this.has(file)) return readFileSync(this.pathOf(file), 'utf8');
    throw new ToolError(`The generator made no ${file}, which this template builds on.`);
  }

  write(files: Files): void {
    for (const [file, content] of Object.entries(files)) {
      mkdirSync(path.dirname(this.pathOf(file)), { recursive: true });
      writeFileSync(this.pathOf(file), typeof content === 'string' ? content : `${JSON.stringify(content, null, 2)}\n`);
    }
  }

  remove(...files: string[]): void {
    for (const file of files) rmSync(this.pathOf(file), { recursive: true, force: true, maxRetries: 3 });
  }

  /** Fails where the template no longer fits. Match what the code needs to work, not its layout or its comments. */
  replace(file: string, pattern: RegExp, replacement: (found: string, ...groups: string[]) => string): void {
    const before = this.text(file);
    const after = before.replace(pattern, replacement);
    if (after === before) throw new ToolError(`${file} is not as this template expects: it lacks ${String(pattern)}.`);
    this.write({ [file]: after });
  }

  /** Adds entries to a section of a manifest, and keeps its indentation. */
  declare(file: string, section: string, entries: Record<string, string>): void {
    const text = this.text(file);
    const manifest = parseJsonFile(text, file);
    manifest[section] = { ...(manifest[section] as object), ...entries };
    this.write({ [file]: `${JSON.stringify(manifest, null, /^[ \t]+/m.exec(text)?.[0])}\n` });
  }

  /** Gives what it printed. */
  async run(command: Omit<Command, 'cwd'>, options?: RunOptions, cwd = this.dir): Promise<string> {
    const { ok, job } = await this.work.app.runner.run({ ...command, cwd }, this.work.call, options);
    const output = clip(job.output.tail(12), 1500);
    if (!ok) throw new ToolError(lines(`${job.label} failed (${job.state}):`, output));
    return output;
  }

  /**
   * Runs a generator whose arguments name a new folder `name`, and moves what it made here. It is judged by the file
   * `proof`, since generators exit 0 having made nothing.
   */
  async generate(command: Omit<Command, 'cwd'>, proof: string, options?: RunOptions): Promise<void> {
    const staging = this.part(STAGING);
    try {
      const output = await this.run(command, options, staging.dir);
      if (!staging.has(`${this.name}/${proof}`)) throw new ToolError(lines(`The generator made no ${proof}:`, output));
      const made = entriesOf(staging.pathOf(this.name)).filter(({ name }) => name !== '.git');
      for (const { name } of made) renameSync(staging.pathOf(`${this.name}/${name}`), this.pathOf(name));
    } finally {
      this.remove(STAGING);
    }
  }

  /** Like `generate`, but a failure gives false, and a note with its cause and what is done `instead`. */
  async tryGenerator(
    command: Omit<Command, 'cwd'>,
    proof: string,
    instead: string,
    options?: RunOptions,
  ): Promise<boolean> {
    try {
      await this.generate(command, proof, options);
      return true;
    } catch (error) {
      this.work.call.signal.throwIfAborted();
      if (!(error instanceof ToolError)) throw error;
      const [, ...output] = error.message.split('\n');
      const cause = output.findLast((line) => /error|could not|failed/i.test(line)) ?? error.message;
      this.work.notes.push(`${instead} Cause: ${oneLine(cause, 160)}`);
      return false;
    }
  }
}
