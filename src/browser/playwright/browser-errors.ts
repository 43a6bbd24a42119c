import type { ExceptionEvent } from '../../protocol/events.ts';
import { stackOf } from './call-frames.ts';
import type { Session } from './session.ts';

const MAX_TEXT = 2000;
const MAX_PER_SECOND = 50;
/** A request event says each of these better. */
const ABOUT_A_REQUEST = /^Failed to load resource|has been blocked by CORS policy/;
/** Advice from the browser, which says nothing of whether the app works. */
const ADVICE = new Set(['recommendation', 'violation', 'intervention', 'deprecation']);

/** Reports the errors that only the browser sees: CSP violations, modules of the wrong type, dead sockets, workers. */
export class BrowserErrors {
  private second = { start: 0, count: 0 };
  private awaitingDetails = false;

  constructor(private readonly session: Session) {
    session.cdp.on('Log.entryAdded', ({ entry: { source, level, text, url, lineNumber, stackTrace } }) => {
      // The page itself hears of a worker's uncaught error.
      if (source === 'worker' && text.startsWith('Uncaught ') && !text.includes('(in promise)')) return;
      if (level !== 'error' || ADVICE.has(source) || ABOUT_A_REQUEST.test(text) || !this.admit()) return;
      const place = url && lineNumber !== undefined ? [{ url, lineNumber }] : [];
      const stack = stackOf(stackTrace?.callFrames) ?? stackOf(place);
      session.emit({ type: 'console', time: Date.now(), level, text: text.trim().slice(0, MAX_TEXT), stack, count: 1 });
    });
    session.cdp.on('Runtime.exceptionThrown', ({ exceptionDetails: details }) => {
      if (!this.awaitingDetails) return;
      this.awaitingDetails = false;
      const description = details.exception?.description ?? details.text.replace(/^Uncaught /, '');
      const message = description.replace(/\n\s+at [^]*/, '').slice(0, MAX_TEXT);
      const stack = stackOf(details.stackTrace?.callFrames ?? [{ ...details, url: details.url ?? '' }]);
      session.emit({ type: 'exception', time: Date.now(), kind: 'error', message, stack, count: 1 });
    });
  }

  /** A page is told only "Script error." about another origin's script. The browser's full account comes next. */
  exception(event: ExceptionEvent): void {
    this.awaitingDetails = event.message === 'Script error.' && event.stack === undefined;
    if (!this.awaitingDetails) this.session.emit(event);
  }

  private admit(): boolean {
    const time = Date.now();
    if (time - this.second.start > 1000) this.second = { start: time, count: 0 };
    if (++this.second.count <= MAX_PER_SECOND) return true;
    if (this.second.count === MAX_PER_SECOND + 1) {
      const second = this.second;
      const report = (): void => this.session.emit({ type: 'dropped', time, count: second.count - MAX_PER_SECOND });
      setTimeout(report, 1000).unref();
    }
    return false;
  }
}
