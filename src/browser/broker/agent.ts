import { randomBytes, randomUUID } from 'node:crypto';
import type { WebSocket } from 'ws';
import { ToolError } from '../../core/errors.ts';
import type { Settings } from '../../core/settings/definitions.ts';
import {
  retryDelay,
  type AgentToBroker,
  type BrokerToAgent,
  type Claim,
  type ListedTab,
} from '../../protocol/broker.ts';
import type { AgentToTab, TabToAgent } from '../../protocol/user-tab.ts';
import { tabToAgent } from './schemas.ts';
import { Signal } from './signal.ts';
import { onJson, sendJson } from './sockets.ts';

/** Hears from the tab of one claim. */
export interface ClaimListener {
  receive(message: TabToAgent): void;
  /** The tab or the broker has gone, perhaps for a moment only. */
  disconnected(): void;
  /** `reason` is a clause: `the person took it back`. */
  ended(reason: string): void;
}

const ANSWER_MS = 10_000;

/** One agent's standing with the broker. Once connected it stays so, through a new broker if need be. */
export class Agent {
  readonly id = `agent-${randomBytes(3).toString('hex')}`;
  /** Raised whenever `tabs` may have changed. */
  readonly changes = new Signal();
  tabs: ListedTab[] = [];
  broker?: { pid: number; startedAt: number };
  private held?: { claim: Claim; listener: ClaimListener };
  private socket?: WebSocket;
  private connecting?: Promise<void>;
  private retry?: NodeJS.Timeout;
  private turns = { asked: 0, answered: 0 };
  private isClosed = false;

  constructor(
    private readonly settings: Settings,
    readonly name: string,
  ) {}

  connect(): Promise<void> {
    this.connecting ??= this.join().catch((error: unknown) => {
      this.connecting = undefined;
      throw error;
    });
    return this.connecting;
  }

  /** False if the tab is gone or another agent was quicker; a tab held before is then kept. */
  async claim(tabId: string, intent: string, listener: ClaimListener): Promise<boolean> {
    await this.connect();
    const before = this.held;
    const claim = { claimId: randomUUID(), tabId, agentId: this.id, agentName: this.name, intent };
    await this.ask({ type: 'claim', turn: ++this.turns.asked, claim }, () => {
      if (!this.isGranted(claim)) return;
      this.held = { claim, listener };
      before?.listener.ended('this agent claimed another');
    });
    return this.held?.claim === claim;
  }

  /** Does nothing if that listener's claim has ended already. */
  async release(listener: ClaimListener): Promise<void> {
    if (this.held?.listener !== listener) return;
    this.endClaim('it was released');
    // Without an answer the connection is lost, and the claim with it.
    if (this.socket) await this.ask({ type: 'release', turn: ++this.turns.asked }).catch(() => {});
  }

  tellTab(body: AgentToTab): void {
    this.send({ type: 'relay', body });
  }

  close(): void {
    this.isClosed = true;
    clearTimeout(this.retry);
    this.endClaim('its agent has left');
    this.socket?.close();
  }

  private async join(): Promise<void> {
    const { dialBroker } = await import('./dial.ts');
    const socket = await dialBroker(this.settings);
    if (this.isClosed) return socket.close();
    this.socket = socket;
    onJson(socket, (message) => this.receive(message as BrokerToAgent<unknown>));
    socket.on('close', () => {
      Object.assign(this, { socket: undefined, connecting: undefined, broker: undefined, tabs: [] });
      this.held?.listener.disconnected();
      this.changes.raise();
      this.reconnect(0);
    });
    const claim = this.held?.claim;
    await this.ask({ type: 'hello', turn: ++this.turns.asked, origins: this.settings.tabOrigins, claim });
    if (claim && this.held?.claim === claim && !this.isGranted(claim))
      this.endClaim('another agent took it while the broker was restarting');
  }

  private reconnect(failures: number): void {
    clearTimeout(this.retry);
    if (this.isClosed) return;
    const attempt = (): void => void this.connect().catch(() => this.reconnect(failures + 1));
    this.retry = setTimeout(attempt, retryDelay(failures)).unref();
  }

  /** `onAnswer` runs before any message that follows the answer is read. */
  private async ask(message: AgentToBroker<never> & { turn: number }, onAnswer?: () => void): Promise<void> {
    const { socket } = this;
    this.send(message);
    const outcome = await this.changes.until(() => {
      if (this.turns.answered < message.turn) return this.socket !== socket && 'lost';
      onAnswer?.();
      return 'answered';
    }, ANSWER_MS);
    if (outcome === 'answered') return;
    socket?.terminate();
    throw new ToolError(`The broker on port ${this.settings.wsPort} did not answer. Try again.`);
  }

  private send(message: AgentToBroker<AgentToTab>): void {
    sendJson(this.socket, message);
  }

  private receive(message: BrokerToAgent<unknown>): void {
    if (message.type === 'relay') {
      const body = tabToAgent.safeParse(message.body).data;
      if (body) this.held?.listener.receive(body);
    } else if (message.type === 'taken-back') {
      if (message.claimId === this.held?.claim.claimId) this.endClaim('the person took it back');
    } else {
      this.tabs = message.tabs;
      this.broker = { pid: message.pid, startedAt: Date.now() - message.ageMs };
      this.turns.answered = message.turn ?? this.turns.answered;
      this.changes.raise();
      const own = this.tabs.find(({ tabId }) => tabId === this.held?.claim.tabId);
      if (own?.connected === false) this.held?.listener.disconnected();
    }
  }

  private isGranted({ claimId }: Claim): boolean {
    return this.tabs.some(({ claim }) => claim?.claimId === claimId);
  }

  private endClaim(reason: string): void {
    const { held } = this;
    this.held = undefined;
    held?.listener.ended(reason);
  }
}
