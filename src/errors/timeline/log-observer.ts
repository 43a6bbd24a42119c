import type { App } from '../../core/app.ts';
import type { Diagnostic } from '../../core/diagnostic.ts';
import { textOf } from '../../core/files.ts';
import type { Job } from '../../core/runner/job.ts';
import type { OutputChunk } from '../../core/runner/output-log.ts';
import { clip } from '../../core/text.ts';
import { Queue } from '../../core/waiting.ts';
import type { WorkspacePath } from '../../core/workspace.ts';
import type { LoggedError } from '../../project/abilities/log-format.ts';
import { Frameworks } from '../../project/framework.ts';
import { readErrors } from '../logs/read-errors.ts';
import { Messages } from '../messages.ts';
import { SourceLocator } from '../source-maps/source-locator.ts';
import { Timeline, type Observer, type Report } from './timeline.ts';

export interface LogSource {
  /** Shown before its errors. */
  name: string;
  /** Where its relative paths start. */
  base: WorkspacePath;
  /** Reads what has been written but not yet delivered. */
  poll?: () => void;
  /** Adds to an error's report, or with undefined keeps it off the timeline. */
  review?(diagnostic: Diagnostic, error: LoggedError): Report | undefined;
}

const QUIET_MS = 25;
const LONGEST_BURST_MS = 250;
/** In a flood, what comes after this many lines of a burst is not searched for errors. */
const BURST_LINES = 4000;
const ERRORS_PER_BURST = 20;

export async function diagnosticOf(app: App, error: LoggedError, base: WorkspacePath): Promise<Diagnostic> {
  const trace = await app.use(SourceLocator).trace(error.frames, base);
  const message = app.use(Messages).essenceOf(error.message.replaceAll(`${app.workspace.root.absolute}/`, ''));
  return withImportLine(app, { source: error.source, severity: 'error', message, ...trace });
}

/** Some reports of a failed import name only the importing file. */
function withImportLine(app: App, error: Diagnostic): Diagnostic {
  const specifier = /(?:resolve(?: import)?|find (?:module|package)|not found in) ["']([^"']+)/.exec(
    error.message,
  )?.[1];
  const file = specifier && error.file && !error.line ? app.workspace.find(error.file) : undefined;
  const lines = ((file && textOf(file.absolute)) ?? '').split('\n');
  const index = lines.findIndex((line) => line.includes(`'${specifier}'`) || line.includes(`"${specifier}"`));
  return index < 0 ? error : { ...error, line: index + 1, excerpt: clip(lines[index]?.trim() ?? '', 200) };
}

/** Finds the errors in a job's output and puts them on the timeline, for as long as the job runs. */
export class LogObserver implements Observer {
  readonly stage = 'log';
  /** The streams are read apart, so that a line on one cannot break up a stack trace on the other. */
  private readonly bursts = {
    stdout: [] as { text: string; time: number }[],
    stderr: [] as { text: string; time: number }[],
  };
  private readonly mapping = new Queue();
  private timer?: NodeJS.Timeout;
  private burstBegan = 0;

  static follow(app: App, job: Job, source: LogSource): LogObserver {
    return new LogObserver(app, job, source);
  }

  constructor(
    private readonly app: App,
    private readonly job: Job,
    private readonly source: LogSource,
  ) {
    const remove = app.use(Timeline).addObserver(this);
    job.output.onChunk((chunk) => this.collect(chunk));
    void job.ended.then(() => this.flush()).finally(remove);
  }

  label(): string | undefined {
    return this.job.ending ? undefined : `${this.source.name} log`;
  }

  catchUp(): Promise<void> {
    this.source.poll?.();
    return this.flush();
  }

  private collect({ stream, text, time }: OutputChunk): void {
    const burst = this.bursts[stream];
    if (burst.length < BURST_LINES) {
      for (const line of text.slice(0, -1).split('\n', BURST_LINES)) burst.push({ text: line, time });
    }
    if (!this.timer) {
      this.burstBegan = time;
      this.timer = setTimeout(() => void this.flush(), QUIET_MS).unref();
    } else if (time - this.burstBegan < LONGEST_BURST_MS) this.timer.refresh();
  }

  /** While a tab is open, a page's errors come from there: sooner, and tied to the action that caused them. */
  private isNews({ source, message }: LoggedError): boolean {
    return (
      !this.app.use(Messages).match('echo', message) && (source !== 'browser' || !this.app.use(Timeline).watchesPages())
    );
  }

  private flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    const found = Object.values(this.bursts).flatMap((burst) => {
      const lines = burst.splice(0);
      const errors = readErrors(
        lines.map(({ text }) => text),
        this.app.use(Frameworks).all,
      )
        .filter((error) => this.isNews(error))
        .slice(0, ERRORS_PER_BURST);
      return errors.map((error) => ({ error, time: lines[error.index]?.time }));
    });
    return this.mapping.run(async () => {
      for (const { error, time } of found) {
        const diagnostic = await diagnosticOf(this.app, error, this.source.base);
        const timeline = this.app.use(Timeline);
        if (error.source === 'build' && !error.fatal && timeline.suspect(diagnostic)) continue;
        const report = this.source.review ? this.source.review(diagnostic, error) : {};
        if (report) timeline.report(diagnostic, { service: this.source.name, time, ...report });
      }
    });
  }
}
