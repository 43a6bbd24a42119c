import { randomBytes } from 'node:crypto';
import type { App } from '../core/app.ts';
import type { Call, Caller } from '../core/call.ts';
import { ToolError } from '../core/errors.ts';
import { Registry } from '../core/registry.ts';
import { listed } from '../core/text.ts';
import { Timeline } from '../errors/timeline/timeline.ts';
import { Frameworks } from '../project/framework.ts';
import { isUserTabId } from '../protocol/broker.ts';
import { DevServers } from '../servers/dev-servers.ts';
import type { PageDriver } from './driver.ts';
import type { BrowserHost } from './playwright/host.ts';
import { Tab, type TabSource } from './tab.ts';
import { resolveUrl } from './urls.ts';

const MAIN = 'main';
const MAX_TABS = 64;
const WHEN_FULL = 'Close one with browser_tabs.';

/** Every tab, by its caller and name: two callers who choose the same name get a tab each. */
export class Tabs {
  private readonly registry: Registry<Tab>;
  /** A user's tab that a caller has claimed, which is then its default. */
  readonly claimed = new WeakMap<Caller, Tab>();
  private readonly callers = new WeakSet<Caller>();
  private host?: Promise<BrowserHost>;
  private popups = 0;

  constructor(private readonly app: App) {
    this.registry = new Registry({
      noun: 'tabs',
      capacity: MAX_TABS,
      whenFull: WHEN_FULL,
      idleMs: app.settings.processIdleMs,
      dispose: (tab) => tab.close(),
    });
  }

  /** The tab that a call means. It must exist. */
  get(name: string | undefined, caller: Caller): Tab {
    const tab = this.find(name, caller);
    if (tab) return tab;
    if (name === undefined && caller.sessionless)
      throw new ToolError('Name the tab that your first browser_navigate gave.');
    const open = this.list(caller).map((each) => each.name);
    const others = open.length > 0 ? ` Open tabs: ${listed(open)}.` : '';
    throw new ToolError(`No page is open in tab "${name ?? MAIN}". Call browser_navigate first.${others}`);
  }

  /** The tab that a call means, made in an isolated context if it is new. */
  getOrAdd(name: string | undefined, caller: Caller): Tab {
    // Without a session nothing tells one client from another, so each gets a name to come back with.
    const fresh = name ?? (caller.sessionless ? this.freshName('tab') : MAIN);
    return this.find(name, caller) ?? this.add(fresh, caller);
  }

  /** Without a source, its page opens in our own browser. A tab goes when the caller does. */
  add(name: string, caller: Caller, source: TabSource = this.ownPage(caller)): Tab {
    // The registry's own refusal would name the tabs of other callers.
    if (this.registry.ids().length >= MAX_TABS)
      throw new ToolError(`The limit of ${MAX_TABS} tabs is reached. ${WHEN_FULL}`);
    if (!this.callers.has(caller)) caller.left?.addEventListener('abort', () => void this.closeAllOf(caller));
    this.callers.add(caller);
    return this.registry.add(keyOf(name, caller), new Tab(this.app, name, source, caller));
  }

  freshName(prefix: string): string {
    return `${prefix}-${randomBytes(3).toString('hex')}`;
  }

  list(caller: Caller): Tab[] {
    return this.registry.items().filter(({ owner }) => owner === caller);
  }

  async close(tab: Tab, caller: Caller): Promise<void> {
    if (this.claimed.get(caller) === tab) this.claimed.delete(caller);
    await this.registry.end(keyOf(tab.name, caller));
  }

  /** A path is resolved against the dev server, or failing that against where the tab is. */
  async resolveUrl(given: string, call: Call, tabName?: string): Promise<string> {
    const tab = this.find(tabName, call.caller);
    const here = tab?.url && tab.url !== 'about:blank' ? new URL(tab.url).origin : undefined;
    const server = await this.app.use(DevServers).baseUrl(call.caller, given);
    // A user's tab may reach the app through a proxy, and must stay behind it.
    const isUsers = tab !== undefined && isUserTabId(tab.name);
    return resolveUrl(given, isUsers ? (here ?? server) : (server ?? here));
  }

  /** Our own browser. Playwright is loaded, and the browser launched, only when a page is first opened. */
  browser(): Promise<BrowserHost> {
    const { settings, store } = this.app;
    const { frameworkScripts } = this.app.use(Frameworks).inPage;
    this.host ??= import('./playwright/host.ts').then(
      ({ BrowserHost }) =>
        new BrowserHost({
          ...settings,
          frameworkScripts,
          downloadDir: async () => (await store.folder('downloads')).absolute,
        }),
    );
    return this.host;
  }

  async dispose(): Promise<void> {
    await this.registry.endAll();
    await (await this.host)?.close();
  }

  private async closeAllOf(caller: Caller): Promise<void> {
    await Promise.allSettled(this.list(caller).map((tab) => this.close(tab, caller)));
    this.app.use(Timeline).forget(({ owner }) => owner === caller);
  }

  private find(name: string | undefined, caller: Caller): Tab | undefined {
    if (name === undefined && caller.sessionless) return undefined;
    const claimed = name === undefined ? this.claimed.get(caller) : undefined;
    // A claimed tab that has expired is still the default, so that no call goes to another browser unawares.
    const tab = this.registry.get(keyOf(name ?? claimed?.name ?? MAIN, caller)) ?? claimed;
    if (!tab && name !== undefined && isUserTabId(name))
      throw new ToolError(
        `This agent does not hold the tab ${name}. list_tabs shows who does; claim_tab takes a free one.`,
      );
    return tab;
  }

  private ownPage(caller: Caller): TabSource {
    return {
      open: async () => (await this.browser()).openPage(),
      adoptPopup: (page: PageDriver) => {
        for (const spent of this.registry.items())
          if (spent.name.startsWith('popup') && !spent.isOpen) void this.close(spent, spent.owner);
        if (this.registry.ids().length >= MAX_TABS / 2) return undefined;
        const tab = this.add(`popup${++this.popups}`, caller);
        tab.attach(page);
        // Its opener may write into it, or give it a blob to show.
        tab.url ||= page.url();
        return tab.name;
      },
    };
  }
}

function keyOf(name: string, caller: Caller): string {
  return `${name}@${caller.id}`;
}
