import type { NoticeEvent, PageEvent } from '../../protocol/events.ts';
import type { DialogAnswer } from '../../protocol/user-tab.ts';
import { epochTime } from '../natives.ts';

/** The tab, as the code that watches one of its frames sees it. */
export interface TabHost {
  /** Set while an agent's action is under way. At any other time dialogs are the person's to answer. */
  readonly acting: DialogAnswer | undefined;
  readonly isLeaving: boolean;
  report(events: PageEvent[]): void;
  /** Each is called when an action has come to rest, to report what it has held back. */
  readonly atRest: Set<() => void>;
}

export function notify(host: TabHost, kind: NoticeEvent['kind'], text: string): void {
  host.report([{ type: 'notice', time: epochTime(), kind, text }]);
}

/** For as long as this frame's document lasts. */
export function whenAtRest(host: TabHost, listener: () => void): void {
  host.atRest.add(listener);
  addEventListener('pagehide', ({ persisted }) => persisted || host.atRest.delete(listener));
}

export function randomId(): string {
  return [...crypto.getRandomValues(new Uint32Array(3))].map((part) => part.toString(36)).join('');
}
