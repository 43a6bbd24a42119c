import type { Stats } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { App } from '../core/app.ts';
import { decoderFor } from '../core/decode.ts';
import type { Diagnostic } from '../core/diagnostic.ts';
import { ToolError } from '../core/errors.ts';
import { readRange, statOf } from '../core/files.ts';
import { Registry } from '../core/registry.ts';
import type { Job } from '../core/runner/job.ts';
import { destinationOf, isInside } from '../core/workspace.ts';
import { readErrors } from '../errors/logs/read-errors.ts';
import { distinctCauses } from '../errors/timeline/causes.ts';
import { diagnosticOf, LogObserver } from '../errors/timeline/log-observer.ts';
import { Timeline } from '../errors/timeline/timeline.ts';
import { Frameworks } from '../project/framework.ts';
import { Project } from '../project/project.ts';

const POLL_MS = 200;
const PIECE_BYTES = 1024 * 1024;
/** A file that appears with more than this in it has been moved there, and is mostly old. */
const NEW_FILE_BYTES = 32 * PIECE_BYTES;
const HISTORY_BYTES = 64 * 1024;
const HISTORIC_ERRORS = 3;
const MARK_BYTES = 64;

/** What has been added to a file since the last look, through truncation and rotation. */
class FileTail {
  private last?: Pick<Stats, 'ino' | 'size' | 'mtimeMs'>;
  /** The bytes before the end as last seen. If they differ now, the file was emptied and has grown again. */
  private mark: Buffer = Buffer.alloc(0);
  private decoder = decoderFor(this.mark);

  /** `isAllowed` is asked at every change, because a rotation can put a link in the file's place. */
  constructor(
    private readonly file: string,
    private readonly isAllowed: (file: string) => boolean,
  ) {}

  /** All that it has grown by, or the last `mostBytes` of a file that is new to us. */
  read(take: (text: string) => void, mostBytes = NEW_FILE_BYTES): void {
    const now = statOf(this.file);
    const { last } = this;
    const isUnchanged = now && last && now.ino === last.ino && now.size === last.size && now.mtimeMs === last.mtimeMs;
    // One byte may be half a BOM.
    if (!now?.isFile() || now.size === 1 || isUnchanged || !this.isAllowed(this.file)) return;
    try {
      const hasGrown =
        last?.ino === now.ino &&
        last.size > 0 &&
        readRange(this.file, last.size - this.mark.length, last.size).equals(this.mark);
      let start = hasGrown ? last.size : Math.max(0, now.size - mostBytes);
      if (!hasGrown) {
        this.decoder = decoderFor(readRange(this.file, 0, MARK_BYTES));
        if (this.decoder.encoding !== 'utf-8') start -= start % 2;
      }
      this.mark = readRange(this.file, Math.max(0, now.size - MARK_BYTES), now.size);
      this.last = now;
      for (; start < now.size; start += PIECE_BYTES)
        take(
          this.decoder.decode(readRange(this.file, start, Math.min(now.size, start + PIECE_BYTES)), { stream: true }),
        );
    } catch {
      // It was rotated away meanwhile. The next look finds its successor.
    }
  }
}

/** Feeds files into a job's output until it ends, from so far before where they end now. Gives the function that polls them. */
export function followFiles(
  job: Job,
  files: () => string[],
  isAllowed: (file: string) => boolean,
  historyBytes = 0,
): () => void {
  const tails = new Map(files().map((file) => [file, new FileTail(file, isAllowed)]));
  for (const tail of tails.values()) tail.read((text) => job.output.write('stderr', text), historyBytes);
  const poll = (): void => {
    for (const file of job.ending ? [] : files()) {
      const tail = tails.get(file) ?? new FileTail(file, isAllowed);
      tails.set(file, tail);
      tail.read((text) => job.output.write('stderr', text));
    }
  };
  const timer = setInterval(poll, POLL_MS).unref();
  void job.ended.then(() => clearInterval(timer));
  return poll;
}

export interface AttachedLog {
  job: Job;
  /** Errors that were in the file already. Their age is unknown, so they count as stale. */
  earlier: Diagnostic[];
}

/** The logs of servers that the user runs. */
export class AttachedLogs {
  private readonly jobs = new Registry<Job>({
    noun: 'attached logs',
    capacity: 20,
    whenFull: 'Detach one with stop_process.',
    dispose: (job) => job.stop(),
  });

  constructor(private readonly app: App) {}

  async attach(given: string): Promise<AttachedLog> {
    const { workspace, runner } = this.app;
    const file = path.resolve(workspace.root.absolute, given);
    const refusal = this.refusal(file);
    if (refusal) throw new ToolError(refusal);
    if (!statOf(file)?.isFile())
      throw new ToolError(`There is no file ${given}. Start the server with its output sent there first.`);
    const known = this.jobs.get(file);
    if (known) return { job: known, earlier: [] };

    this.jobs.assertRoom();
    const inWorkspace = workspace.find(file)?.relative;
    const job: Job = runner.track({ label: `log ${inWorkspace ?? file}`, halt: () => job.finish({ exitCode: null }) });
    this.jobs.add(file, job);
    void job.ended.then(() => this.jobs.forget(file));
    const isAllowed = (candidate: string): boolean => !this.refusal(candidate);
    new FileTail(file, isAllowed).read((text) => job.output.write('stderr', text), HISTORY_BYTES);
    job.output.end();

    const source = { name: path.basename(file), base: this.app.use(Project).owning(inWorkspace ?? '.').dir };
    const history = readErrors(job.output.lines(), this.app.use(Frameworks).all).slice(-HISTORIC_ERRORS);
    LogObserver.follow(this.app, job, { ...source, poll: followFiles(job, () => [file], isAllowed) });
    const diagnostics = await Promise.all(history.map((error) => diagnosticOf(this.app, error, source.base)));
    const report = { service: source.name, historic: true };
    return {
      job,
      earlier: distinctCauses(
        this.app,
        diagnostics.map((diagnostic) => this.app.use(Timeline).report(diagnostic, report).diagnostic),
      ),
    };
  }

  private refusal(file: string): string | undefined {
    const { workspace, settings } = this.app;
    const inWorkspace = workspace.find(file);
    if (inWorkspace)
      return workspace.isSensitive(inWorkspace) ? `${inWorkspace.relative} holds secrets; it is no log.` : undefined;
    const real = file.includes('\0') ? '' : destinationOf(file);
    if (settings.logDir && isInside(destinationOf(settings.logDir), real)) return undefined;
    const temporary = [tmpdir(), ...(process.platform === 'win32' ? [] : ['/tmp'])].map((folder) =>
      destinationOf(folder),
    );
    const isOwn = (statOf(real)?.uid ?? process.getuid?.()) === process.getuid?.() || !process.getuid;
    if (real.endsWith('.log') && isOwn && temporary.some((folder) => isInside(folder, real))) return undefined;
    return `${file} is not a log that may be read. Allowed: the workspace, the folder set with --log-dir, and your own *.log files in ${tmpdir()}.`;
  }
}
