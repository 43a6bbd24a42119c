import type { ConsoleEvent, ConsoleLevel, ExceptionEvent } from '../../protocol/events.ts';
import { shapeOf } from '../../protocol/runtime.ts';
import { stackOf, type CallFrame } from './call-frames.ts';
import type { Session } from './session.ts';

interface RemoteValue {
  subtype?: string;
  value?: unknown;
  description?: string;
  preview?: { properties: { name: string; value?: string }[] };
}

interface Thrown extends Omit<CallFrame, 'url'> {
  text: string;
  url?: string;
  exception?: RemoteValue;
  stackTrace?: { callFrames: CallFrame[] };
}

const MAX_TEXT = 2000;
const PERIOD_MS = 1000;
/** Of each kind in a period; and as many again that resemble no earlier one. */
const ALLOWANCE = 50;
/** A request event, or the page script's word on a service worker, says each of these better. */
const ABOUT_A_REQUEST =
  /^Failed to load resource|has been blocked by CORS policy|^A bad HTTP response code|^The script has an unsupported MIME/;
/** Advice from the browser, which says nothing of whether the app works. */
const ADVICE = new Set(['recommendation', 'violation', 'intervention', 'deprecation']);
const LEVELS: Record<string, ConsoleLevel> = {
  debug: 'debug',
  log: 'log',
  info: 'info',
  warning: 'warn',
  error: 'error',
  assert: 'error',
};
const FRAMES = /\n\s+at [^]*/;

function textOf({ value, description, subtype, preview }: RemoteValue): string {
  if (preview && !subtype) return `{${preview.properties.map((each) => `${each.name}: ${each.value}`).join(', ')}}`;
  return description?.replace(FRAMES, '') ?? String(value);
}

const framesOf = (error: RemoteValue | undefined): string | undefined =>
  error?.subtype === 'error' ? FRAMES.exec(error.description ?? '')?.[0].slice(1) : undefined;

function exceptionOf(details: Thrown): ExceptionEvent {
  const { exception, text, stackTrace, url = '' } = details;
  const message = (exception ? textOf(exception) : text.replace(/^Uncaught (?:\(in promise\) )?/, '')).slice(
    0,
    MAX_TEXT,
  );
  const stack = framesOf(exception) ?? stackOf(stackTrace?.callFrames ?? [{ ...details, url }]);
  const kind = text.includes('(in promise)') ? 'rejection' : 'error';
  return { type: 'exception', time: Date.now(), kind, message, stack, count: 1 };
}

/** Reports the errors that only the browser sees: CSP violations, modules of the wrong type, workers. */
export class BrowserErrors {
  private readonly lanes = new Map<string, { used: number; shapes: Set<string> }>();
  private dropped = 0;
  private awaitingDetails = false;
  /** A popup may throw and close before our script there is connected. Undefined once that has told of an exception. */
  private unconfirmed: ExceptionEvent[] | undefined = [];

  constructor(private readonly session: Session) {
    session.cdp.on('Log.entryAdded', ({ entry: { source, level, text, url, lineNumber, stackTrace } }) => {
      // A worker is heard in a session of its own.
      if (source === 'worker' || level !== 'error' || ADVICE.has(source) || ABOUT_A_REQUEST.test(text)) return;
      if (session.hearsSockets && text.startsWith('WebSocket connection to ')) return;
      const place = url && lineNumber !== undefined ? [{ url, lineNumber }] : [];
      const stack = stackOf(stackTrace?.callFrames) ?? stackOf(place);
      this.offer({ type: 'console', time: Date.now(), level, text: text.trim().slice(0, MAX_TEXT), stack, count: 1 });
    });
    session.cdp.on('Runtime.exceptionThrown', ({ exceptionDetails }) => {
      if (this.awaitingDetails) session.emit(exceptionOf(exceptionDetails));
      else if (session.opener && this.unconfirmed && this.unconfirmed.length < ALLOWANCE)
        this.unconfirmed.push(exceptionOf(exceptionDetails));
      this.awaitingDetails = false;
    });
    session.cdp.on('close', () => this.unconfirmed?.forEach((event) => session.emit(event)));
  }

  /** For a worker, where no script of ours runs. */
  watchRuntime({ onlyRejections }: { onlyRejections: boolean }): void {
    const { cdp } = this.session;
    cdp.on('Runtime.exceptionThrown', ({ exceptionDetails }) => {
      const event = exceptionOf(exceptionDetails);
      if (!onlyRejections || event.kind === 'rejection') this.offer(event);
    });
    cdp.on('Runtime.consoleAPICalled', ({ type, args, stackTrace }) => {
      const level = LEVELS[type];
      if (!level) return;
      const isSerious = level === 'error' || level === 'warn';
      const stack = isSerious ? (args.map(framesOf).find(Boolean) ?? stackOf(stackTrace?.callFrames)) : undefined;
      const text = args.map(textOf).join(' ').slice(0, MAX_TEXT);
      this.offer({ type: 'console', time: Date.now(), level, text, stack, count: 1 });
    });
  }

  /** A page is told only "Script error." about another origin's script. The browser's full account comes next. */
  exception(event: ExceptionEvent): void {
    this.unconfirmed = undefined;
    this.awaitingDetails = event.message === 'Script error.' && event.stack === undefined;
    if (!this.awaitingDetails) this.session.emit(event);
  }

  reportDropped(): void {
    if (this.dropped > 0) this.session.emit({ type: 'dropped', time: Date.now(), count: this.dropped });
    this.dropped = 0;
  }

  private offer(event: ConsoleEvent | ExceptionEvent): void {
    if (this.lanes.size === 0) setTimeout(() => this.endPeriod(), PERIOD_MS).unref();
    const [kind, text] = event.type === 'console' ? [event.level, event.text] : [event.type, event.message];
    const lane = this.lanes.get(kind) ?? { used: 0, shapes: new Set<string>() };
    this.lanes.set(kind, lane);
    const shape = shapeOf(text);
    const isNovel = !lane.shapes.has(shape) && lane.shapes.size < 2 * ALLOWANCE;
    if (isNovel) lane.shapes.add(shape);
    if (++lane.used <= ALLOWANCE || isNovel) this.session.emit(event);
    else this.dropped += 1;
  }

  private endPeriod(): void {
    this.lanes.clear();
    this.reportDropped();
  }
}
