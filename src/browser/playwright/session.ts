import type { CDPSession } from 'playwright-core';
import type { NoticeEvent, PageEvent } from '../../protocol/events.ts';
import { Holds } from './holds.ts';

const MAX_UNHEARD = 500;

/** What the parts of one page's driver share. */
export class Session {
  readonly holds = new Holds();
  readonly cdp: CDPSession;
  readonly mainFrameId: string;
  private readonly listeners: ((event: PageEvent) => void)[] = [];
  /** A popup has things to report before its owner listens. */
  private readonly unheard: PageEvent[] = [];

  constructor(cdp: CDPSession, mainFrameId: string) {
    this.cdp = cdp;
    this.mainFrameId = mainFrameId;
  }

  onEvent(listener: (event: PageEvent) => void): void {
    this.listeners.push(listener);
    for (const event of this.unheard.splice(0)) listener(event);
  }

  emit(event: PageEvent): void {
    if (this.listeners.length === 0 && this.unheard.length < MAX_UNHEARD) this.unheard.push(event);
    for (const listener of this.listeners) listener(event);
  }

  notice(kind: NoticeEvent['kind'], text: string, stack?: string): void {
    this.emit({ type: 'notice', time: Date.now(), kind, text, ...(stack && { stack }) });
  }
}

/** For a message whose failure changes nothing: the page it was meant for has gone. */
export function ignore(): undefined {
  return undefined;
}
