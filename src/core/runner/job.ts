import { OutputLog } from './output-log.ts';

export interface Ending {
  /** Null when a signal ended it, or when it was no program. */
  exitCode: number | null;
  signal?: string;
  /** Set when we ended it: `stopped`, `timed out after 10 min`. */
  reason?: string;
}

export interface JobSpec {
  id: string;
  /** The command line as a person would type it, or what else is going on. */
  label: string;
  /** The folder it runs in, relative to the workspace. */
  cwd?: string;
  pid?: number;
  /** The container it runs in. */
  container?: string;
  /** Ends the work. The job counts as ended only once `finish` is called. */
  halt(force: boolean): Promise<void> | void;
}

/** Work with a `processId`: a program, a followed log, or a tool call that outlasted its budget. */
export class Job {
  readonly id: string;
  readonly label: string;
  readonly cwd?: string;
  readonly pid?: number;
  readonly container?: string;
  readonly startedAt = Date.now();
  readonly output = new OutputLog();
  /** What was changed to make the run safe, for the reply to say. */
  readonly notes: string[] = [];
  readonly ended: Promise<Ending>;
  ending?: Ending;
  endedAt?: number;
  /** Starts the same work again, where that is possible. */
  restart?: () => Promise<Job>;
  private stopReason?: string;
  private announceEnd!: (ending: Ending) => void;

  constructor(private readonly spec: JobSpec) {
    ({ id: this.id, label: this.label, cwd: this.cwd, pid: this.pid, container: this.container } = spec);
    this.ended = new Promise((resolve) => (this.announceEnd = resolve));
  }

  get status(): 'running' | 'exited' {
    return this.ending ? 'exited' : 'running';
  }

  /** `running`, `exited 1`, `stopped`, `killed by SIGSEGV`. */
  get state(): string {
    if (!this.ending) return 'running';
    const { reason, signal, exitCode } = this.ending;
    return reason ?? (signal ? `killed by ${signal}` : exitCode === null ? 'finished' : `exited ${exitCode}`);
  }

  finish(ending: Ending): void {
    if (this.ending) return;
    this.output.end();
    this.ending = { ...ending, reason: this.stopReason };
    this.endedAt = Date.now();
    this.announceEnd(this.ending);
  }

  async stop({ force = false, reason = 'stopped' } = {}): Promise<void> {
    if (this.ending) return;
    this.stopReason ??= reason;
    await this.spec.halt(force);
    await this.ended;
  }
}
