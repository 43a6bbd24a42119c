import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { placeText, type Place } from '../../core/diagnostic.ts';
import { isLocalUrl } from '../../core/local-hosts.ts';
import type { Note } from '../../core/note.ts';
import { positionAt } from '../../core/text.ts';
import { SourceLocator } from '../../errors/source-maps/source-locator.ts';
import type { Audited, AuditFault, AuditMethods, AxeMethods, Vitals } from '../../protocol/audit.ts';
import { NOT_YET } from '../../protocol/dom.ts';
import type { PageDriver } from '../driver.ts';
import { supplyForeignSheets } from './css/foreign-sheets.ts';
import { isOwnBrowser } from './own-browser.ts';
import { PageModule } from './page-module.ts';
import { Tracer, type Finding } from './tracer.ts';

export const AUDIT_KINDS = ['layout', 'a11y', 'performance'] as const;
export type AuditKind = (typeof AUDIT_KINDS)[number];

export interface AuditFinding extends Finding {
  kind: AuditKind;
  /** For layout: the widths at which it shows. The message has the figures of the first. */
  widths?: number[];
  /** Elements with the same fault that are not listed. */
  more?: number;
}

export interface AuditResult {
  ok: boolean;
  /** Why the page is not what the app means to show. Whatever was found, that is no pass. */
  unfinished?: string;
  kinds: AuditKind[];
  findings: AuditFinding[];
  /** Those at which the layout was checked. */
  widths: number[];
  tabOrder?: string[];
  tabStops?: number;
  vitals?: Vitals;
  /** The element of the largest contentful paint. */
  largest?: Finding;
  notes: string[];
  unreadSheets: string[];
}

const PHONE_WIDTH = 375;
const SETTLE_MS = 3000;
const STOPPED = 'a script of this page was stopped, so it may be half drawn. Load it again, and wait for it';
const STARTING = 'the page has shown nothing yet. Wait for it';

const auditModule = new PageModule<AuditMethods>('audit');
const axeModule = new PageModule<AxeMethods>('axe', async () => {
  const source = await readFile(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');
  // The app may have an axe-core or an AMD loader of its own, and keeps both as they are.
  return `const module = { exports: {} }, define = undefined, before = window.axe;
    (function () {${source}\n}).call(window);
    if (before) window.axe = before; else delete window.axe;
    window.__webdev.modules.set('axe', module.exports);`;
});

class Audit {
  readonly findings: AuditFinding[] = [];
  readonly notes = new Set<string>();
  private readonly tracer: Tracer;
  private readonly frame: { driver: PageDriver; heavy: true };

  constructor(
    private readonly app: App,
    private readonly driver: PageDriver,
  ) {
    this.tracer = new Tracer(app);
    this.frame = { driver, heavy: true };
  }

  async performance(slowTasks: Note[]): Promise<Pick<AuditResult, 'vitals' | 'largest'>> {
    const { vitals, largest, ...audited } = await auditModule.call(this.frame, 'performance');
    await this.add('performance', audited);
    for (const { message, file, line, excerpt } of slowTasks) {
      // The browser names only the function that it called, which for a render is a framework's.
      const entered = this.findings.find((other) => other.code === 'long-task' && other.file === file && !other.advice);
      if (entered) entered.advice = `most of it at ${placeText({ file, line })}`;
      else this.findings.push({ kind: 'performance', code: 'long-task', message, file, line, excerpt, rules: [] });
    }
    return {
      vitals,
      largest: largest && (await this.tracer.finding({ code: 'lcp', message: '', element: largest }, [])),
    };
  }

  async accessibility(): Promise<Pick<AuditResult, 'tabOrder' | 'tabStops'>> {
    await axeModule.call(this.frame, 'getRules', ['none']);
    const { tabOrder, tabStops, ...audited } = await auditModule.call(this.frame, 'accessibility');
    await this.add('a11y', audited);
    return { tabOrder, tabStops };
  }

  /** Gives the widths that were checked. The tab is left as wide as it was. */
  async layout(asked: number[] | undefined, signal: AbortSignal): Promise<number[]> {
    const { screen, layout } = await auditModule.call(this.frame, 'widths');
    if (!isOwnBrowser(this.driver)) {
      const missed = (asked ?? [PHONE_WIDTH]).filter((width) => width !== layout);
      if (missed.length > 0)
        this.notes.add(
          `a user's tab cannot be resized, so ${missed.join(', ')} px was not checked: use the server's own tab`,
        );
      await this.add('layout', await auditModule.call(this.frame, 'layout'), layout);
      return [layout];
    }
    const widths = [...new Set(asked ?? [PHONE_WIDTH, screen])].sort((a, b) => a - b);
    let current = screen;
    const resize = async (width: number): Promise<void> => {
      if (width === current) return;
      current = width;
      await this.driver.call('beginAction');
      await this.driver.emulate({ width });
      await this.driver.settle(SETTLE_MS);
    };
    try {
      for (const width of widths) {
        signal.throwIfAborted();
        await resize(width);
        await this.add('layout', await auditModule.call(this.frame, 'layout'), width);
      }
    } finally {
      if (!this.driver.closed) await resize(screen);
    }
    return widths;
  }

  private async add(kind: AuditKind, { faults, sheets, notes }: Audited, width?: number): Promise<void> {
    for (const note of notes) this.notes.add(note);
    for (const fault of faults) {
      const finding = { ...(await this.tracer.finding(fault, sheets)), ...(await this.scriptPlace(fault)) };
      const isSame = (other: AuditFinding): boolean =>
        other.code === finding.code &&
        other.ref === finding.ref &&
        JSON.stringify(other.rules) === JSON.stringify(finding.rules);
      const earlier = width && this.findings.find((other) => isSame(other) && other.widths?.includes(width) === false);
      if (earlier) earlier.widths?.push(width);
      else this.findings.push({ kind, ...finding, widths: width ? [width] : undefined, more: fault.more || undefined });
    }
  }

  private async scriptPlace({ script }: AuditFault): Promise<Place | undefined> {
    if (!script || !isLocalUrl(script.url)) return undefined;
    const text = (await this.app.use(SourceLocator).scriptAt(script.url))?.text;
    if (text === undefined) return undefined;
    // In a page, the offset counts from the start of a script tag, and the browser does not say which.
    const isPage = /^\s*</.test(text);
    const position = isPage ? {} : positionAt(text, Math.max(script.offset, 0));
    return this.app.use(SourceLocator).locate({ location: script.url, ...position });
  }
}

export async function audit(
  app: App,
  driver: PageDriver,
  request: { kinds: readonly AuditKind[]; widths?: number[]; slowTasks: Note[] },
  call: Call,
): Promise<AuditResult> {
  const kinds = AUDIT_KINDS.filter((kind) => request.kinds.includes(kind));
  const run = new Audit(app, driver);
  const unreadSheets = await supplyForeignSheets(auditModule, { driver });
  const isStarting = (await driver.call('snapshot', { view: 'tree', budget: 300 })).text.startsWith(NOT_YET);
  // First, because the other two put the page to work.
  const measured = kinds.includes('performance') ? await run.performance(request.slowTasks) : {};
  const keyboard = kinds.includes('a11y') ? await run.accessibility() : {};
  const widths = kinds.includes('layout') ? await run.layout(request.widths, call.signal) : [];
  const findings = kinds.flatMap((kind) => run.findings.filter((finding) => finding.kind === kind));
  const unfinished = driver.wasStopped ? STOPPED : isStarting ? STARTING : undefined;
  return {
    ok: findings.length === 0 && !unfinished,
    unfinished,
    kinds,
    findings,
    widths,
    ...keyboard,
    ...measured,
    notes: [...run.notes],
    unreadSheets,
  };
}
