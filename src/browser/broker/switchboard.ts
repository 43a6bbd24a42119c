import { createHash } from 'node:crypto';
import type { WebSocket } from 'ws';
import {
  ID_TAKEN,
  LONGEST_RETRY_MS,
  TAB_ID_PREFIX,
  type AgentToBroker,
  type BrokerToAgent,
  type BrokerToTab,
  type Claim,
  type ListedTab,
} from '../../protocol/broker.ts';
import { tabToBroker } from './schemas.ts';
import { onJson, sendJson } from './sockets.ts';

interface Agent {
  socket: WebSocket;
  origins: string[];
  claim?: Claim;
}

interface Tab {
  tabId: string;
  /** Of its origin and key. Absent while the tab is known only from its agent. */
  digest?: string;
  /** Absent between two documents. */
  socket?: WebSocket;
  url: string;
  title: string;
  usedAt: number;
  reserved: boolean;
}

/** After a restart, every agent that is still alive has come back by then. */
const RESERVED_MS = 3 * LONGEST_RETRY_MS;

/** Who holds which tab. A claim lives on its agent's connection, so it ends with that and outlasts the tab's. */
export class Switchboard {
  private readonly agents = new Set<Agent>();
  private readonly tabs = new Map<string, Tab>();
  private readonly startedAt = Date.now();
  private readonly idle: NodeJS.Timeout;
  private isYoung = true;

  constructor(idleMs: number, onIdle: () => void) {
    this.idle = setTimeout(() => this.agents.size === 0 && onIdle(), idleMs);
    setTimeout(() => {
      this.isYoung = false;
      for (const tab of this.tabs.values()) tab.reserved = false;
      this.announce();
    }, RESERVED_MS);
  }

  /** What the connected agents allow beyond local origins. */
  origins(): string[] {
    return [...this.agents].flatMap((agent) => agent.origins);
  }

  addAgent(socket: WebSocket): void {
    const agent: Agent = { socket, origins: [] };
    this.agents.add(agent);
    onJson(socket, (message) => this.hearAgent(agent, message as AgentToBroker<unknown>));
    socket.on('close', () => {
      this.release(agent);
      this.agents.delete(agent);
      this.idle.refresh();
      this.announce();
    });
  }

  addTab(socket: WebSocket, origin: string): void {
    let tab: Tab | undefined;
    onJson(socket, (json) => {
      const message = tabToBroker.safeParse(json).data;
      if (message?.type === 'hello') tab ??= this.welcome(socket, `${origin} ${message.key}`, message.held);
      if (!message || tab?.socket !== socket) return;
      const holder = this.holderOf(tab.tabId);
      if (message.type === 'relay') return tellAgent(holder, message);
      if (message.type === 'take-back') {
        if (holder?.claim) tellAgent(holder, { type: 'taken-back', claimId: holder.claim.claimId });
        if (holder) this.release(holder);
      } else {
        // A page may not pose as one of another origin.
        tab.url = new URL(message.url).origin === origin ? message.url : origin;
        tab.title = message.title;
        if (message.type === 'hello' || message.focused) tab.usedAt = Date.now();
      }
      this.announce();
    });
    socket.on('close', () => {
      if (tab?.socket !== socket) return;
      tab.socket = undefined;
      this.refresh(tab);
      this.announce();
    });
  }

  private welcome(socket: WebSocket, identity: string, wasHeld: boolean): Tab | undefined {
    const digest = createHash('sha256').update(identity).digest('hex');
    const tab = this.tabNamed(TAB_ID_PREFIX + digest.slice(0, 6));
    if ((tab.digest ??= digest) !== digest) {
      socket.close(ID_TAKEN);
      return undefined;
    }
    // Usually the document before, on its way out. If it is a duplicated tab, it comes back under another id.
    tab.socket?.close(ID_TAKEN);
    tab.socket = socket;
    tab.reserved = wasHeld && this.isYoung && !this.holderOf(tab.tabId);
    this.refresh(tab);
    return tab;
  }

  private hearAgent(agent: Agent, message: AgentToBroker<unknown>): void {
    if (message.type === 'relay') return tellTab(agent.claim && this.tabs.get(agent.claim.tabId), message);
    if (message.type === 'release') this.release(agent);
    else if (message.type === 'claim') {
      const tab = this.tabs.get(message.claim.tabId);
      if (tab && !tab.reserved) this.grant(agent, message.claim);
    } else {
      agent.origins = message.origins;
      if (message.claim) this.grant(agent, message.claim);
    }
    this.announce(agent, message.turn);
  }

  private grant(agent: Agent, claim: Claim): void {
    if ((this.holderOf(claim.tabId) ?? agent) !== agent) return;
    if (agent.claim?.tabId !== claim.tabId) this.release(agent);
    agent.claim = claim;
    const tab = this.tabNamed(claim.tabId);
    tab.reserved = false;
    this.refresh(tab);
  }

  private release(agent: Agent): void {
    const tab = agent.claim && this.tabs.get(agent.claim.tabId);
    agent.claim = undefined;
    if (tab) this.refresh(tab);
  }

  /** Tells a tab who holds it, or forgets one that is gone and that nobody waits for. */
  private refresh(tab: Tab): void {
    const claim = this.holderOf(tab.tabId)?.claim;
    if (!tab.socket && !claim) this.tabs.delete(tab.tabId);
    else tellTab(tab, { type: 'state', tabId: tab.tabId, claim });
  }

  private tabNamed(tabId: string): Tab {
    const tab = this.tabs.get(tabId) ?? { tabId, url: '', title: '', usedAt: 0, reserved: false };
    this.tabs.set(tabId, tab);
    return tab;
  }

  private holderOf(tabId: string): Agent | undefined {
    return [...this.agents].find((agent) => agent.claim?.tabId === tabId);
  }

  private announce(asker?: Agent, turn?: number): void {
    const tabs = [...this.tabs.values()]
      .toSorted((a, b) => b.usedAt - a.usedAt)
      .map(({ tabId, url, title, socket, reserved }): ListedTab => {
        return { tabId, url, title, connected: socket !== undefined, reserved, claim: this.holderOf(tabId)?.claim };
      });
    const news = { type: 'tabs', tabs, pid: process.pid, ageMs: Date.now() - this.startedAt } as const;
    for (const agent of this.agents) tellAgent(agent, agent === asker ? { ...news, turn } : news);
  }
}

function tellAgent(agent: Agent | undefined, message: BrokerToAgent<unknown>): void {
  sendJson(agent?.socket, message);
}

function tellTab(tab: Tab | undefined, message: BrokerToTab<unknown>): void {
  sendJson(tab?.socket, message);
}
