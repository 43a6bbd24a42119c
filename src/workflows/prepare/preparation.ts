import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import { commandText, type Command } from '../../core/runner/command.ts';
import type { Job } from '../../core/runner/job.ts';
import type { Folder } from '../../project/folder.ts';
import { compactOutput } from '../../project/php/output.ts';
import { Project } from '../../project/project.ts';

export interface PrepareRequest {
  package?: string;
  seed?: boolean;
  dryRun?: boolean;
  confirm?: boolean;
}

const PAST = { create: 'created', set: 'set', get: 'got', run: 'ran', start: 'started' };

/** ` (in apps/web)`, or nothing for the root. */
export const within = ({ dir }: Pick<Folder, 'dir'>): string => (dir.relative === '.' ? '' : ` (in ${dir.relative})`);

/** One call of `prepare_project`: what it has done, and what stands in its way. */
export class Preparation {
  readonly steps: string[] = [];
  /** `output` is what a PHP console printed, without its library frames. */
  readonly failedJobs: { job: Job; output?: string }[] = [];
  readonly problems: string[] = [];
  /** Each completes "This would …". */
  readonly held: string[] = [];
  /** What only a person can supply. */
  readonly needs: string[] = [];
  readonly notes: string[] = [];

  constructor(
    readonly app: App,
    readonly request: PrepareRequest,
    readonly call: Call,
  ) {}

  get isReady(): boolean {
    return this.failedJobs.length + this.problems.length + this.held.length === 0;
  }

  /** Records a step that has been taken, or that a dry run would take. */
  did(verb: keyof typeof PAST, what: string): void {
    this.steps.push(`${this.request.dryRun ? `would ${verb}` : PAST[verb]} ${what}`);
  }

  /** Whether what has this consequence may go ahead. If not, the reply asks for `confirm`. */
  allows(consequence: string | undefined): boolean {
    if (consequence === undefined || this.request.confirm) return true;
    this.held.push(consequence);
    return false;
  }

  /** False if it fails, or if `didItsWork` then says no: some consoles exit 0 after an error. */
  async run(command: Command, purpose = '', didItsWork?: () => Promise<boolean>): Promise<boolean> {
    if (!this.request.dryRun) {
      const { ok, job } = await this.app.runner.run(command, this.call);
      if (!ok || (await didItsWork?.()) === false) {
        const pkg = this.app.use(Project).owning(command.cwd.relative);
        this.failedJobs.push({
          job,
          output: command.program === 'php' ? compactOutput(pkg, job.output.lines()) : undefined,
        });
        return false;
      }
    }
    this.did('run', `${command.label ?? commandText(command)}${within({ dir: command.cwd })}${purpose}`);
    return true;
  }

  /** One part's ToolError is a problem in the reply, beside what the other parts have done. */
  async attempt<Result>(part: () => Promise<Result>): Promise<Result | undefined> {
    try {
      return await part();
    } catch (error) {
      if (this.call.signal.aborted || !(error instanceof ToolError)) throw error;
      this.problems.push(error.message);
      return undefined;
    }
  }
}
