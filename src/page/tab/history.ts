import type { TabCommands } from '../../protocol/user-tab.ts';
import { PageError } from '../dom/page-error.ts';
import { now } from '../natives.ts';

interface NavigateEvent extends Event {
  destination: { url: string; sameDocument: boolean };
  downloadRequest: string | null;
  formData: FormData | null;
}

const { navigation } = window as { navigation?: EventTarget & { canGoBack: boolean; canGoForward: boolean } };
/** `beforeunload` does not say where to; it follows the `navigate` event that does within this time. */
const SAME_NAVIGATION_MS = 1000;

interface HistoryListener {
  /** Within the document. */
  moved(url: string): void;
  /** For another document, though the server may yet answer with a download or with nothing. */
  leaving(url: string | undefined, isPost: boolean): void;
}

export function watchHistory(listener: HistoryListener): void {
  let known = location.href;
  for (const name of ['pushState', 'replaceState'] as const) {
    const native = history[name].bind(history);
    history[name] = (...args): void => {
      native(...args);
      if (location.href !== known) listener.moved((known = location.href));
    };
  }
  addEventListener('popstate', () => listener.moved((known = location.href)));

  let latest: { event: NavigateEvent; at: number } | undefined;
  navigation?.addEventListener('navigate', (event) => (latest = { event: event as NavigateEvent, at: now() }));
  addEventListener('beforeunload', () => {
    const event = latest && now() - latest.at < SAME_NAVIGATION_MS ? latest.event : undefined;
    const { url, sameDocument } = event?.destination ?? {};
    if (!event || sameDocument) listener.leaving(undefined, false);
    else if (event.downloadRequest === null && url?.startsWith('http')) listener.leaving(url, event.formData !== null);
  });
}

export const go: TabCommands['go'] = (to) => {
  if ('url' in to) {
    const [address, hash] = to.url.split('#');
    const isHere = hash !== undefined && address === location.href.split('#')[0];
    location.assign(to.url);
    return !isHere;
  }
  const { direction } = to;
  if (direction === 'reload') location.reload();
  else if (navigation?.[direction === 'back' ? 'canGoBack' : 'canGoForward'] === false)
    throw new PageError(`There is no page of this site to go ${direction} to. Navigate to a URL.`);
  else history[direction]();
  return true;
};
