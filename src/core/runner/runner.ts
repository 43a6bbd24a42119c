import { once } from 'node:events';
import { BoundedMap } from '../bounded-map.ts';
import type { Call } from '../call.ts';
import { ToolError } from '../errors.ts';
import { Registry } from '../registry.ts';
import type { Settings } from '../settings/definitions.ts';
import { clip, duration, listed } from '../text.ts';
import { Queue, within } from '../waiting.ts';
import type { Workspace, WorkspacePath } from '../workspace.ts';
import { commandText, type Command, type Guard, type Router } from './command.ts';
import { endTree } from './end-tree.ts';
import { Job, type Ending, type JobSpec } from './job.ts';
import { assertAllowed, findOnPath, managerFolders, projectBinFolders, searchPath } from './programs.ts';
import { spawnCommand, type Spawned } from './spawn.ts';
import { Watchdog } from './watchdog.ts';

export interface RunOptions {
  /** At most the `commandTimeoutMs` setting. */
  timeoutMs?: number;
  /** Written to stdin. Without it the command has no stdin, so it cannot wait for an answer. */
  input?: string | Uint8Array;
  /** Keeps stdout byte for byte, up to this size, for machine formats. Beyond it the command is stopped. */
  captureBytes?: number;
  /** Our own plumbing, such as a git query: left out of the process list. */
  unlisted?: boolean;
}

export interface Finished extends Ending {
  job: Job;
  /** Exit code 0, and not ended by us. */
  ok: boolean;
  /** Empty without `captureBytes`; the readable output is in `job.output`. */
  stdout: Buffer;
}

const GRACE_MS = 5000;
const SHUTDOWN_GRACE_MS = 1500;
const ABORT_MS = 5000;
const ENDED_JOBS_KEPT = 30;

/** The only code that starts a program. */
export class Runner {
  readonly watchdog = new Watchdog();
  /** Asked before each start: a project's PHP may run in its container. */
  router?: Router;
  /** Asked before each start but our own plumbing's: tests must not reach the development database. */
  guard?: Guard;
  private readonly active = new Map<string, Job>();
  private readonly ended = new BoundedMap<string, Job>(ENDED_JOBS_KEPT);
  private readonly unlisted = new WeakSet<Job>();
  private readonly longRunning: Registry<Job>;
  private readonly starts = new Queue();
  private readonly watchers = new Set<(job: Job) => void>();
  private lastId = 0;

  constructor(
    private readonly workspace: Workspace,
    private readonly settings: Settings,
    private readonly frameworkPrograms: string[],
  ) {
    this.longRunning = new Registry({
      noun: 'long-running processes',
      capacity: settings.maxProcesses,
      whenFull: 'Stop one with stop_process.',
      idleMs: settings.processIdleMs,
      lifetimeMs: settings.processLifetimeMs,
      dispose: (job, reason) => job.stop({ reason: `stopped, ${reason}` }),
    });
  }

  /** Runs a command to its end, or until its deadline or the call's cancellation. A failure is a result, not an error. */
  async run(command: Command, call: Call | undefined, options: RunOptions = {}): Promise<Finished> {
    call?.signal.throwIfAborted();
    const safeguard = options.unlisted ? undefined : await this.guard?.(command, call);
    if (!safeguard) return this.runToEnd(command, call, options);
    try {
      const finished = await this.runToEnd({ ...command, env: safeguard.env }, call, options);
      finished.job.notes.push(...safeguard.notes);
      return finished;
    } finally {
      await safeguard.release();
    }
  }

  private async runToEnd(given: Command, call: Call | undefined, options: RunOptions): Promise<Finished> {
    const command = (await this.router?.(given, call)) ?? given;
    const { input, captureBytes, unlisted } = options;
    const captured: Buffer[] = [];
    const job = await this.spawn(command, input === undefined ? 'ignore' : 'pipe', ({ child }, started) => {
      child.stdin?.end(input);
      if (unlisted) this.unlisted.add(started);
      let size = 0;
      if (captureBytes === undefined) return;
      child.stdout?.on('data', (data: Buffer) => {
        if (size <= captureBytes) captured.push(data);
        size += data.length;
        if (size > captureBytes) void started.stop({ force: true, reason: 'stopped, too much output' });
      });
    });
    if (!unlisted) {
      call?.jobs.push(job);
      call?.progress(job.label);
    }
    const timeoutMs = Math.min(options.timeoutMs ?? Infinity, this.settings.commandTimeoutMs);
    const timer = setTimeout(() => void job.stop({ reason: `timed out after ${duration(timeoutMs)}` }), timeoutMs);
    const cancel = (): void => void job.stop({ reason: 'cancelled' });
    call?.signal.addEventListener('abort', cancel);
    if (call?.signal.aborted) cancel();
    const ending = await job.ended;
    clearTimeout(timer);
    call?.signal.removeEventListener('abort', cancel);
    call?.signal.throwIfAborted();
    await command.remote?.collect?.();
    const raw = Buffer.concat(captured);
    const stdout = command.remote ? Buffer.from(command.remote.rewrite(raw.toString())) : raw;
    return { ...ending, job, ok: ending.exitCode === 0 && !ending.reason, stdout };
  }

  /** Starts a long-running command. Its stdin stays open, because some servers quit when it closes. */
  async start(command: Command): Promise<Job> {
    const safeguard = await this.guard?.(command, undefined);
    const safe = safeguard ? { ...command, env: safeguard.env } : command;
    try {
      const routed = (await this.router?.(safe, undefined)) ?? safe;
      return await this.starts.run(async () => {
        this.longRunning.assertRoom();
        const job = await this.spawn(routed, 'pipe');
        job.restart = () => this.start(command);
        job.notes.push(...(safeguard?.notes ?? []));
        void job.ended.then(() => safeguard?.release());
        return this.longRunning.add(job.id, job);
      });
    } catch (error) {
      await safeguard?.release();
      throw error;
    }
  }

  /** Starts long-running plumbing of our own, which is neither listed nor counted. */
  startUnlisted(command: Command): Promise<Job> {
    return this.spawn(command, 'ignore', (_spawned, job) => this.unlisted.add(job));
  }

  /** Lists work that is no program of ours among the processes. */
  track(spec: Omit<JobSpec, 'id'>): Job {
    const job = new Job({ ...spec, id: `p${++this.lastId}` });
    this.active.set(job.id, job);
    job.output.onChunk(() => this.watchers.forEach((watcher) => watcher(job)));
    void job.ended.then(() => {
      this.active.delete(job.id);
      this.longRunning.forget(job.id);
      if (!this.unlisted.has(job)) this.ended.set(job.id, job);
    });
    return job;
  }

  /** Calls back whenever any job prints. Gives a function that stops it. */
  onOutput(watcher: (job: Job) => void): () => void {
    this.watchers.add(watcher);
    return () => this.watchers.delete(watcher);
  }

  /** Counts as a use of the process. */
  find(id: string): Job | undefined {
    return this.longRunning.get(id) ?? this.active.get(id) ?? this.ended.get(id);
  }

  job(id: string): Job {
    const job = this.find(id);
    if (job) return job;
    const known = this.jobs().map((other) => other.id);
    throw new ToolError(
      `There is no process "${clip(id, 50)}". ${known.length ? `Known: ${listed(known)}.` : 'None has run.'}`,
    );
  }

  /** Running jobs first, then those that ended lately. */
  jobs(): Job[] {
    return [...this.active.values(), ...[...this.ended.values()].toReversed()].filter((job) => !this.unlisted.has(job));
  }

  /** Where a program is: among the project's own installed ones if `cwd` is given, else on the PATH. */
  which(program: string, cwd?: WorkspacePath): string | undefined {
    const { workspace } = this;
    return findOnPath(
      program,
      cwd ? projectBinFolders(cwd.absolute, workspace) : [...managerFolders(workspace), ...searchPath()],
    );
  }

  async dispose(): Promise<void> {
    const stopAll = (force: boolean): Promise<unknown> =>
      Promise.allSettled([...this.active.values()].map((job) => job.stop({ force })));
    if (!(await within(SHUTDOWN_GRACE_MS, stopAll(false)))) await stopAll(true);
  }

  private spawn(
    command: Command,
    stdin: 'pipe' | 'ignore',
    prepare?: (spawned: Spawned, job: Job) => void,
  ): Promise<Job> {
    assertAllowed(command.program, [...this.frameworkPrograms, ...this.settings.allowPrograms]);
    return spawnCommand(command, stdin, managerFolders(this.workspace), (spawned) => {
      const job = this.supervise(command, spawned);
      prepare?.(spawned, job);
      return job;
    });
  }

  private async abortRemote({ remote, cwd }: Command): Promise<void> {
    if (!remote?.abort) return;
    const [program, ...args] = remote.abort;
    await this.run({ program, args, cwd }, undefined, { unlisted: true, timeoutMs: ABORT_MS });
  }

  private supervise(command: Command, { pid, child }: Spawned): Job {
    const { remote, cwd, label = commandText(command) } = command;
    const cleanups = [{ leader: pid }, ...(remote?.abort ? [{ command: remote.abort }] : [])];
    const releases = cleanups.map((cleanup) => this.watchdog.guard(cleanup));
    let halting: Promise<void> | undefined;
    const halt = (force: boolean): Promise<void> => {
      const aborting = this.abortRemote(command);
      return (halting = endTree(pid, force ? 0 : GRACE_MS).finally(() => aborting));
    };
    const job = this.track({ label: clip(label, 300), cwd: cwd.relative, pid, container: remote?.container, halt });
    job.output.rewrite = remote?.rewrite;
    child.stdin?.on('error', () => {});
    child.stdout?.on('data', (data: Buffer) => job.output.write('stdout', data));
    child.stderr?.on('data', (data: Buffer) => job.output.write('stderr', data));
    const drained = once(child, 'close').catch(() => {});
    const conclude = async (exitCode: number | null, signal: string | null): Promise<void> => {
      // What the program left behind in its group would hold ports and our pipes.
      await (halting ?? endTree(pid, GRACE_MS));
      await within(2000, drained);
      for (const release of releases) release();
      job.finish({ exitCode, signal: signal ?? undefined });
    };
    child.once('exit', (exitCode, signal) => void conclude(exitCode, signal));
    return job;
  }
}
