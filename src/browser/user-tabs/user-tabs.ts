import type { App } from '../../core/app.ts';
import type { Call, Caller } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import { openInBrowser } from '../../core/runner/default-browser.ts';
import { clip, listed } from '../../core/text.ts';
import { LONGEST_RETRY_MS, type ListedTab } from '../../protocol/broker.ts';
import { DevServers } from '../../servers/dev-servers.ts';
import type { Agent } from '../broker/agent.ts';
import { Agents } from '../broker/agents.ts';
import type { Tab } from '../tab.ts';
import { Tabs } from '../tabs.ts';
import { resolveUrl, shortUrl } from '../urls.ts';
import { TabChannel } from './channel.ts';
import { claimableUrl, showsApp } from './opening.ts';
import { UserTabDriver } from './user-tab-driver.ts';

export interface Wanted {
  intent: string;
  tabId?: string;
  /** Part of the tab's URL or title. */
  match?: string;
  url?: string;
}

interface Held {
  caller: Caller;
  tab: Tab;
  driver: UserTabDriver;
  channel: TabChannel;
}

/** By then, every open tab has found a broker that has just started. */
const GATHERING_MS = LONGEST_RETRY_MS + 500;
const OPENING_MS = 30_000;
const HOW_TO_CONNECT = 'A tab connects when its app has <AgentBridge/>, or is opened through the proxy tool.';

/** The user's tabs that this process's agents hold. */
export class UserTabs {
  private readonly held = new Set<Held>();

  constructor(private readonly app: App) {}

  /** The caller's agent, once it knows the tabs that are there. */
  async agentOf(call: Call, suffices?: (agent: Agent) => boolean): Promise<Agent> {
    const agent = this.app.use(Agents).of(call.caller);
    await agent.connect();
    const left = (agent.broker?.startedAt ?? 0) + GATHERING_MS - Date.now();
    if (left > 0) await agent.changes.until(() => suffices?.(agent), left, call.signal);
    return agent;
  }

  /** `opened` is the URL that was opened in the user's browser, if no tab was free. */
  async claim(wanted: Wanted, call: Call): Promise<{ tab: Tab; opened?: string }> {
    const { caller } = call;
    const { tabId, match = '' } = wanted;
    // A tab that is open can be claimed while the app is down.
    const base = this.app.use(DevServers).baseUrl(caller, wanted.url);
    const server = await (wanted.url === undefined ? base.catch(() => undefined) : base);
    const url = wanted.url === undefined ? undefined : resolveUrl(wanted.url, server);
    const isWanted = (tab: ListedTab): boolean =>
      tab.tabId === (tabId ?? tab.tabId) && `${tab.url} ${tab.title}`.toLowerCase().includes(match.toLowerCase());
    // The broker serves all of the user's projects, so a tab of this one is the better choice.
    const appUrl = tabId ? undefined : (url ?? server);
    const isOurs = (tab: ListedTab): boolean => isWanted(tab) && (!appUrl || showsApp(this.app, tab.url, appUrl));
    const lookout = await this.agentOf(call, (agent) => freeTabs(agent).some(isOurs));
    // Without a session nothing tells one client from another, so each claim is a new agent's.
    const agent = caller.sessionless ? this.app.use(Agents).add() : lookout;
    try {
      await agent.connect();
      if (!appUrl && !tabId && !match) assertOneApp(agent);
      const ours = await this.claimFirst(agent, isOurs, wanted.intent, call);
      if (ours) return { tab: ours };
      // Any local page can connect, and a claimed one is sent all that the agent types: a stranger must be asked for.
      const servers = this.app.use(DevServers).live();
      const isKnown = (tab: ListedTab): boolean =>
        tab.claim !== undefined || servers.some(({ ready }) => ready && showsApp(this.app, tab.url, ready.url));
      // A tab never leaves its origin, so one of another app cannot show the URL that was asked for.
      const other = url
        ? undefined
        : await this.claimFirst(agent, match ? isWanted : (tab) => isWanted(tab) && isKnown(tab), wanted.intent, call);
      if (other) return { tab: other };
      const target = url ?? (match ? undefined : server);
      if (tabId !== undefined || target === undefined) throw noTabError(agent, wanted);
      return await this.openAndClaim(agent, target, wanted.intent, call);
    } catch (error) {
      if (agent !== lookout) this.app.use(Agents).remove(agent);
      throw error;
    }
  }

  /** The caller's tab, whether or not the person has taken it back since. */
  find(caller: Caller, tabId: string | undefined): Held | undefined {
    if (caller.sessionless && tabId === undefined) throw new ToolError('Name the tab that claim_tab gave.');
    return [...this.held].find((held) => held.caller === caller && held.tab.name === (tabId ?? held.tab.name));
  }

  async release(held: Held): Promise<void> {
    await this.app.use(Tabs).close(held.tab, held.caller);
    this.held.delete(held);
  }

  private async openAndClaim(
    agent: Agent,
    target: string,
    intent: string,
    call: Call,
  ): Promise<{ tab: Tab; opened: string }> {
    const opened = await claimableUrl(this.app, target, call);
    const known = new Set(agent.tabs.map(({ tabId }) => tabId));
    const isNew = (tab: ListedTab): boolean =>
      !known.has(tab.tabId) && tab.url.startsWith(`${new URL(opened).origin}/`);
    const failure = await openInBrowser(new URL(opened));
    if (failure)
      throw new ToolError(
        `No tab is free, and no browser could be opened (${failure}). Ask the person to open ${opened}, then call claim_tab again.`,
      );
    call.progress(`waiting for ${opened} to connect`);
    const deadline = Date.now() + OPENING_MS;
    while (await agent.changes.until(() => freeTabs(agent).some(isNew), deadline - Date.now(), call.signal)) {
      const tab = await this.claimFirst(agent, isNew, intent, call);
      if (tab) return { tab, opened };
    }
    call.signal.throwIfAborted();
    throw new ToolError(
      `${opened} was opened in the user's browser, but no tab connected within ${OPENING_MS / 1000} s. If the app has <AgentBridge/>, its port must be ${this.app.settings.wsPort}. Call claim_tab again once the page shows.`,
    );
  }

  private async claimFirst(
    agent: Agent,
    isWanted: (tab: ListedTab) => boolean,
    intent: string,
    call: Call,
  ): Promise<Tab | undefined> {
    for (const { tabId } of freeTabs(agent).filter(isWanted)) {
      const channel = new TabChannel(agent);
      if (await agent.claim(tabId, intent, channel)) return this.adopt(tabId, channel, call.caller);
    }
    return undefined;
  }

  private async adopt(tabId: string, channel: TabChannel, caller: Caller): Promise<Tab> {
    const tabs = this.app.use(Tabs);
    const driver = new UserTabDriver(channel);
    const earlier = this.find(caller, caller.sessionless ? tabId : undefined);
    if (earlier) await this.release(earlier);
    try {
      await channel.until(() => channel.isConnected, Infinity);
      const open = (): Promise<UserTabDriver> => Promise.resolve(channel.assertHeld()).then(() => driver);
      const held = { caller, tab: tabs.add(tabId, caller, { open }), driver, channel };
      held.tab.attach(driver);
      this.showInHud(held);
      this.held.add(held);
      if (!caller.sessionless) tabs.claimed.set(caller, held.tab);
      return held.tab;
    } catch (error) {
      await driver.close();
      throw error;
    }
  }

  private showInHud(held: Held): void {
    const { agent } = held.channel;
    held.tab.watchers.add({
      narrated: (text) => agent.tellTab({ type: 'narration', text }),
      stepEnded({ action }, outcome) {
        const failed = outcome instanceof ToolError;
        const where = action === 'navigate' ? ` ${shortUrl(held.tab.url, held.tab.url)}` : '';
        agent.tellTab({ type: 'step', text: clip(failed ? outcome.message : outcome.text + where, 200), failed });
      },
      tabClosing: async () => {
        if (held.caller.sessionless) this.app.use(Agents).remove(agent);
        if (held.caller.sessionless || held.caller.left?.aborted) this.held.delete(held);
      },
    });
  }
}

/** What the agent may claim: its own tab first, then the one that the person used last. */
function freeTabs({ tabs, id }: Agent): ListedTab[] {
  const free = tabs.filter(({ connected, reserved, claim }) => connected && !reserved && (claim?.agentId ?? id) === id);
  return free.toSorted((a, b) => Number(b.claim !== undefined) - Number(a.claim !== undefined));
}

function assertOneApp(agent: Agent): void {
  const free = freeTabs(agent);
  if (free[0]?.claim || new Set(free.map(({ url }) => new URL(url).origin)).size <= 1) return;
  const known = listed(free.map(({ tabId, url }) => `${tabId} ${clip(url, 100)}`));
  throw new ToolError(
    `The free tabs show several apps, and no dev server tells which is meant: ${known}. Give tabId or url.`,
  );
}

function noTabError({ tabs }: Agent, { tabId, match }: Wanted): ToolError {
  const holder = tabs.find((tab) => tab.tabId === tabId)?.claim;
  if (holder)
    return new ToolError(`${tabId} is held by ${holder.agentName} (${holder.agentId}). Claim another, or give a url.`);
  const cause = tabId
    ? `There is no free tab "${clip(tabId, 50)}"`
    : match
      ? `No free tab matches "${clip(match, 100)}"`
      : 'No tab is free, and no dev server is running';
  const others = tabs.map((tab) => `${tab.tabId} ${clip(tab.url, 100)}${tab.claim ? ' (held)' : ''}`);
  const known = others.length > 0 ? `Connected: ${listed(others)}.` : HOW_TO_CONNECT;
  return new ToolError(
    `${cause}. ${known} To open one, give a url${tabId || match ? '' : ' or call start_dev_server'}.`,
  );
}
