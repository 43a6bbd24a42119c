import type { App } from '../../core/app.ts';
import { clip } from '../../core/text.ts';
import { Queue } from '../../core/waiting.ts';
import { LoadedTexts } from '../../errors/source-maps/loaded-texts.ts';
import { SourceLocator } from '../../errors/source-maps/source-locator.ts';
import { Timeline, type Observer } from '../../errors/timeline/timeline.ts';
import type { PageReport } from '../../protocol/reports.ts';
import { meaningOf, traceInPage, pageError } from '../page-errors.ts';
import { FailedRequests } from './failed-requests.ts';
import type { PageSession } from './page-sessions.ts';
import type { ReverseProxy } from './proxy.ts';
import type { ErrorEntry, HttpEntry } from './traffic-log.ts';

type Report<Type> = Extract<PageReport, { type: Type }>;

/** In a flood, errors beyond these are logged without their source line. */
const MOST_UNMAPPED = 100;

function pathOf(url: string): string {
  return url.replace(/^https?:\/\/[^/]*|#.*/gs, '');
}

/** Logs what a proxy's pages report, and puts their errors and the failed requests on the timeline. */
export class ProxyObserver implements Observer {
  readonly stage = 'log';
  private readonly failures: FailedRequests;
  private readonly mapping = new Queue();
  private readonly stopObserving: () => void;
  private backlog = 0;

  constructor(
    private readonly app: App,
    private readonly proxy: ReverseProxy,
  ) {
    this.failures = new FailedRequests(app, proxy.id);
    this.stopObserving = app.use(Timeline).addObserver(this);
    app.use(SourceLocator).addOrigin(proxy.upstream.url.href);
    app.use(LoadedTexts).holders.add(proxy.texts);
  }

  label(): string {
    return this.proxy.gateway.pages().length > 0 ? `tab behind ${this.proxy.id}` : this.proxy.id;
  }

  async catchUp(thorough: boolean): Promise<void> {
    if (!thorough) return;
    await this.mapped();
    await this.failures.report();
  }

  /** Resolves when every error so far has its source line. */
  mapped(): Promise<void> {
    return this.mapping.run(async () => {});
  }

  requestEnded(entry: HttpEntry): void {
    this.failures.note(entry);
  }

  receive(pageId: string, report: PageReport): void {
    const { sessions } = this.proxy;
    const session = sessions.get(pageId) ?? sessions.begin(pathOf(report.url), pageId);
    if (report.type === 'error') this.addError(session, report);
    else this.addTimings(session, report);
  }

  close(): void {
    this.stopObserving();
    this.app.use(LoadedTexts).holders.delete(this.proxy.texts);
    this.failures.forget();
  }

  private addTimings(session: PageSession, report: Report<'timing'>): void {
    const { type: _, time: __, url: ___, title, ...timings } = report;
    const { log } = this.proxy;
    session.title = clip(title, 200);
    session.timings ??= log.add({ type: 'performance', ...log.stamp(), url: session.url, sessionId: session.id });
    Object.assign(session.timings, timings);
  }

  private addError(session: PageSession, report: Report<'error'>): void {
    const { log, sessions, upstream } = this.proxy;
    const { kind, count, driven } = report;
    const meaning = meaningOf(
      this.app,
      kind === 'console'
        ? { ...report, type: 'console', level: 'error', text: report.message }
        : { ...report, type: 'exception', kind },
    );
    if (typeof meaning !== 'object') return;
    const message = meaning.error;
    const entry = log.add<ErrorEntry>({
      type: 'error',
      ...log.stamp(),
      url: pathOf(report.url),
      sessionId: session.id,
      message,
      count,
    });
    sessions.addError(session, entry);
    if (this.backlog >= MOST_UNMAPPED || !URL.canParse(report.url)) return;
    // Under the app's own address, the scripts are traced to the package that serves them.
    const stack = report.stack?.replaceAll(`${new URL(report.url).origin}/`, upstream.url.href);
    this.backlog += 1;
    void this.mapping.run(async () => {
      const trace = await traceInPage(this.app, stack).catch(() => ({}));
      this.backlog -= 1;
      const diagnostic = pageError(this.app, message, trace);
      Object.assign(entry, diagnostic);
      if (!driven) this.app.use(Timeline).report(diagnostic, { time: entry.time, count });
    });
  }
}
