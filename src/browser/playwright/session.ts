import type { CDPSession } from 'playwright-core';
import type { NoticeEvent, PageEvent } from '../../protocol/events.ts';
import { hasFailed } from '../page-log.ts';
import { Holds } from './holds.ts';

const MAX_UNHEARD = 500;

function isTrouble(event: PageEvent): boolean {
  if (event.type === 'console') return event.level === 'error' || event.level === 'warn';
  return event.type === 'request' ? hasFailed(event) : event.type === 'exception' || event.type === 'dropped';
}

/** What the parts of one page's driver share. */
export class Session {
  readonly holds = new Holds();
  readonly cdp: CDPSession;
  /** Empty for a worker. */
  readonly mainFrameId: string;
  /** While this is a new popup, what goes wrong in it is news for the page that opened it. */
  opener: Session | undefined;
  /** Its WebSockets are reported as requests. A worker may open one before we listen. */
  hearsSockets = false;
  /** Of the call that is driving it. */
  signal: AbortSignal | undefined;
  /** When it was last driven. */
  usedAt = 0;
  private readonly listeners: ((event: PageEvent) => void)[] = [];
  /** A popup has things to report before its owner listens. */
  private readonly unheard: PageEvent[] = [];
  private dropped = 0;

  constructor(cdp: CDPSession, mainFrameId: string) {
    this.cdp = cdp;
    this.mainFrameId = mainFrameId;
  }

  onEvent(listener: (event: PageEvent) => void): void {
    this.listeners.push(listener);
    for (const event of this.unheard.splice(0)) listener(event);
    if (this.dropped > 0) listener({ type: 'dropped', time: Date.now(), count: this.dropped, told: true });
    this.dropped = 0;
  }

  emit(given: PageEvent): void {
    const opener = isTrouble(given) ? this.opener : undefined;
    opener?.emit(given);
    const event = opener ? { ...given, told: true } : given;
    for (const listener of this.listeners) listener(event);
    if (this.listeners.length > 0) return;
    if (this.unheard.length < MAX_UNHEARD * (isTrouble(event) || event.type === 'navigation' ? 2 : 1))
      this.unheard.push(event);
    else if ('count' in event) this.dropped += event.count;
  }

  /** The page is being driven, so from here on it speaks for itself. */
  use(): void {
    this.usedAt = performance.now();
    this.opener = undefined;
  }

  notice(kind: NoticeEvent['kind'], text: string, stack?: string): void {
    this.emit({ type: 'notice', time: Date.now(), kind, text, ...(stack && { stack }) });
  }
}

/** For a message whose failure changes nothing: the page it was meant for has gone. */
export function ignore(): undefined {
  return undefined;
}
