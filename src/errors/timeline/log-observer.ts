import type { App } from '../../core/app.ts';
import type { Diagnostic } from '../../core/diagnostic.ts';
import { textOf } from '../../core/files.ts';
import type { Job } from '../../core/runner/job.ts';
import type { OutputChunk } from '../../core/runner/output-log.ts';
import { clip } from '../../core/text.ts';
import { Queue } from '../../core/waiting.ts';
import type { WorkspacePath } from '../../core/workspace.ts';
import type { LogFormat, LoggedError } from '../../project/abilities/log-format.ts';
import { Frameworks } from '../../project/framework.ts';
import { LogStream, mostTelling, type Found } from '../logs/log-stream.ts';
import { Messages } from '../messages.ts';
import { EarlierThrows } from '../source-maps/earlier-throws.ts';
import { SourceLocator } from '../source-maps/source-locator.ts';
import { withUnparsedModule } from '../source-maps/unparsed-module.ts';
import { isSameMessage } from './causes.ts';
import { Timeline, type Observer, type Report } from './timeline.ts';

export interface LogSource {
  /** Shown before its errors. */
  name: string;
  /** Where its relative paths start. */
  base: WorkspacePath;
  /** Formats that hold in this log alone. They are tried after the frameworks' own. */
  formats?: LogFormat[];
  /** Reads what has been written but not yet delivered. */
  poll?: () => void;
  /** Whether a better witness has told of this error. */
  isTold?(diagnostic: Diagnostic, time: number): Promise<boolean>;
  /** Adds to an error's report, or with undefined keeps it off the timeline. */
  review?(diagnostic: Diagnostic, error: LoggedError): Report | undefined;
}

const QUIET_MS = 25;
const LONGEST_BURST_MS = 250;
const BURST_LINES = 4000;
/** Tracing an error costs far more than finding it. */
const MOST_UNTRACED = 60;
const REPEAT_MS = 5000;

export async function diagnosticOf(app: App, error: LoggedError, base: WorkspacePath): Promise<Diagnostic> {
  const found = await app.use(SourceLocator).trace(error.frames, base);
  const trace = error.source === 'server' ? app.use(EarlierThrows).asItRan(error.message, error.frames, found) : found;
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
  private readonly streams = { stdout: new LogStream(), stderr: new LogStream() };
  private untraced: Found[] = [];
  private readonly placed = new WeakSet<Found>();
  private readonly mapping = new Queue();
  private timer?: NodeJS.Timeout;
  private burstBegan = 0;
  private recent: { diagnostic: Diagnostic; time: number }[] = [];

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
    this.streams[stream].add(text, time);
    if (this.streams[stream].unread >= BURST_LINES) return void this.flush();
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
    const all = [...this.app.use(Frameworks).all, { errors: { logFormats: this.source.formats } }];
    const found = Object.values(this.streams).flatMap((stream) => stream.read(all));
    const { kept, dropped } = mostTelling(
      [...this.untraced, ...found.filter(({ error }) => this.isNews(error))],
      MOST_UNTRACED,
    );
    this.untraced = kept;
    this.app.use(Timeline).addDropped(`errors in the log of ${this.source.name}`, dropped);
    return this.mapping.run(async () => {
      for (const each of this.untraced.splice(0)) await this.report(each);
    });
  }

  private async report(found: Found): Promise<void> {
    const { error, time, count, begun } = found;
    // The rest of a stack is news only if its beginning gave no place.
    if (begun && this.placed.has(begun)) return void this.placed.add(found);
    const diagnostic = await diagnosticOf(this.app, await withUnparsedModule(this.app, error), this.source.base);
    if (diagnostic.file) this.placed.add(found);
    else if (begun) return;
    const isRepeat = (one: (typeof this.recent)[number]): boolean =>
      time - one.time < REPEAT_MS && isSameMessage(one.diagnostic, diagnostic);
    if (error.mayRepeat && this.recent.some(isRepeat)) return;
    if (!error.mayRepeat && diagnostic.line) this.recent = [...this.recent, { diagnostic, time }].slice(-MOST_UNTRACED);
    const timeline = this.app.use(Timeline);
    if (error.source === 'build' && !error.fatal && timeline.suspect(diagnostic)) return;
    if (error.source === 'server' && !error.fatal && (await this.source.isTold?.(diagnostic, time))) return;
    const report = this.source.review ? this.source.review(diagnostic, error) : {};
    const isMinor = error.frames.length === 0 && !error.fatal;
    if (report) timeline.report(diagnostic, { service: this.source.name, time, count, isMinor, ...report });
  }
}
