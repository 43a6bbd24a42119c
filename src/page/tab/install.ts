import type { PageEvent } from '../../protocol/events.ts';
import type { PageMessage } from '../../protocol/runtime.ts';
import { installRuntime, type InstalledRuntime } from '../runtime.ts';
import { watchAssets } from './assets.ts';
import { answerDialogs } from './dialogs.ts';
import type { TabHost } from './host.ts';
import { Reports } from './reports.ts';
import { watchRequests } from './requests.ts';
import { Session } from './session.ts';

interface InstalledTab {
  /** Absent in a page of our own browser. */
  host?: TabHost;
  /** Joins the broker at this origin, unless the page has one already. */
  connect(origin: string): void;
}

declare global {
  interface Window {
    __webdevTab?: InstalledTab;
  }
}

/** Makes the page a tab that agents can claim. The proxy's script tag names the page; the bridge calls `connect`. */
export function installTab(): void {
  if (Object.hasOwn(window, '__webdevTab')) return;
  const pageId = document.currentScript?.dataset.page;
  const install = (tab: InstalledTab): void => void Object.defineProperty(window, '__webdevTab', { value: tab });

  if (Object.hasOwn(window, '__webdev')) {
    // Our own browser drives this page, so it is nobody's to claim. Its proxy still hears of it.
    const reports = pageId !== undefined && window === top ? new Reports(pageId) : undefined;
    window.__webdev?.observe((messages) => reports?.add(messages.filter(isEvent), true));
    return install({ connect() {} });
  }

  const outer = outerHost();
  const session = outer ? undefined : new Session(pageId === undefined ? undefined : new Reports(pageId));
  const host = (outer ?? session) as TabHost;
  watchRequests(host);
  watchAssets(host);
  answerDialogs(host);
  installRuntime();
  const runtime = window.__webdev as InstalledRuntime;
  const listen = (isClaimed: boolean): void =>
    runtime.connect((messages) => host.report(messages.filter(isEvent)), { echo: isClaimed || 'all' });
  if (session) session.start(runtime, listen);
  else listen(false);
  install({ host, connect: (origin) => session?.connect(origin) });
  if (pageId !== undefined) session?.connect(location.origin);
}

/** A frame of the same origin is part of its parent's tab. */
function outerHost(): TabHost | undefined {
  try {
    return parent === window ? undefined : parent.__webdevTab?.host;
  } catch {
    return undefined;
  }
}

function isEvent(message: PageMessage): message is Extract<PageMessage, PageEvent> {
  return 'count' in message;
}
