import { BoundedMap } from '../../core/bounded-map.ts';
import { ToolError } from '../../core/errors.ts';
import type { PageEvent, RequestEvent } from '../../protocol/events.ts';
import type { CommandReply } from '../../protocol/runtime.ts';
import type { DialogAnswer, TabCommands, TabToAgent } from '../../protocol/user-tab.ts';
import type { Agent, ClaimListener } from '../broker/agent.ts';
import { Signal } from '../broker/signal.ts';
import { ANSWER_MS, DocumentGone, resultOf } from '../retries.ts';

/** A tab that has been away for this long is not between two documents. */
const RETURN_MS = 15_000;
const MAX_EARLY_EVENTS = 1000;
const MAX_OPEN_REQUESTS = 1000;

const AWAY =
  "The user's tab is not connected: it was closed, or shows a page without the bridge or proxy (another site, a file, JSON). " +
  'Ask the person to go back in it, or call claim_tab for another.';
const SILENT =
  "The user's tab did not answer in time: a script is busy, a dialog is open, or the browser has frozen it. " +
  'Nothing can be interrupted there; ask the person to look at it.';

type TabResult<Name extends keyof TabCommands> = Awaited<ReturnType<TabCommands[Name]>>;

export interface RunOptions {
  limitMs?: number;
  /** The error once the time is up. */
  late?: string;
  signal?: AbortSignal;
}

/** The line to one claimed tab: which document it shows, and the commands under way in that. */
export class TabChannel implements ClaimListener {
  url = '';
  status?: number;
  dialog: DialogAnswer = { accept: false };
  /** Counts new documents and moves within one. */
  moves = 0;
  /** Where the document has said that it is going. */
  leavingFor?: string;
  /** Why the claim is over. */
  ending?: string;
  /** Of the call that is driving it. */
  signal?: AbortSignal;
  private readonly changes = new Signal();
  private readonly replies = new Map<number, CommandReply | undefined>();
  private readonly listeners: ((event: PageEvent) => void)[] = [];
  private readonly early: PageEvent[] = [];
  private readonly requestIds = new BoundedMap<string, string>(MAX_OPEN_REQUESTS);
  private requests = 0;
  private documentId?: string;
  private awaySince?: number = Date.now();
  private connections = 0;
  private lastId = 0;
  private lastRef = 0;

  constructor(readonly agent: Agent) {}

  get isConnected(): boolean {
    return this.awaySince === undefined;
  }

  /** The first listener also gets what the tab had to say when it was claimed. */
  onEvent(listener: (event: PageEvent) => void): void {
    this.listeners.push(listener);
    for (const event of this.early.splice(0)) listener(event);
  }

  receive(message: TabToAgent): void {
    if (message.type === 'events') for (const event of message.events) this.emit(event);
    else if (message.type === 'leaving') this.leavingFor = message.url ?? this.leavingFor ?? 'another page';
    else if (message.type === 'document') this.arrive(message);
    else if (this.replies.has(message.id)) this.replies.set(message.id, message.reply);
    this.changes.raise();
  }

  disconnected(): void {
    this.awaySince ??= Date.now();
    this.changes.raise();
  }

  ended(reason: string): void {
    this.ending = reason;
    this.changes.raise();
  }

  /** Says in the reply what a user's tab could not do. */
  notify(text: string): void {
    this.emit({ type: 'notice', time: Date.now(), kind: 'limit', text });
  }

  assertHeld(): void {
    if (this.ending === undefined) return;
    throw new ToolError(
      `This agent no longer holds the user's tab: ${this.ending}. release_tab returns to the server's own browser; claim_tab takes a tab again, if the person wants that.`,
    );
  }

  /** Whether the condition came true in time. Throws once the claim is over, or the tab is away for good. */
  async until(isReached: () => boolean, limitMs: number): Promise<boolean> {
    const deadline = Date.now() + limitMs;
    for (;;) {
      this.assertHeld();
      if (isReached()) return true;
      this.signal?.throwIfAborted();
      const { awaySince } = this;
      const giveUp = (awaySince ?? Infinity) + RETURN_MS;
      if (Date.now() >= giveUp) throw new ToolError(AWAY);
      if (Date.now() >= deadline) return false;
      const hasNews = (): boolean => isReached() || this.ending !== undefined || this.awaySince !== awaySince;
      await this.changes.until(hasNews, Math.min(deadline, giveUp) - Date.now(), this.signal);
    }
  }

  /** Runs one of the commands that only a user's tab has. */
  perform<Name extends keyof TabCommands>(
    name: Name,
    args: Parameters<TabCommands[Name]>,
    options?: RunOptions,
  ): Promise<TabResult<Name>> {
    return this.run(name, args, options) as Promise<TabResult<Name>>;
  }

  async run(name: string, args: unknown[], options: RunOptions = {}): Promise<unknown> {
    const { limitMs = ANSWER_MS, late, signal } = options;
    await this.until(() => this.isConnected, Infinity);
    const { documentId = '', connections, lastRef, dialog } = this;
    const id = ++this.lastId;
    this.replies.set(id, undefined);
    this.agent.tellTab({ type: 'run', id, documentId, name, args, lastRef, dialog });
    const isCutOff = (): boolean => !this.isConnected || this.connections !== connections || this.ending !== undefined;
    await this.changes.until(() => this.replies.get(id) ?? isCutOff(), limitMs, signal);
    const reply = this.replies.get(id);
    this.replies.delete(id);
    if (reply) {
      this.lastRef = Math.max(this.lastRef, reply.lastRef);
      return resultOf(name, reply);
    }
    signal?.throwIfAborted();
    this.assertHeld();
    const waiting = this.leavingFor && `The user's tab is still waiting for ${this.leavingFor}. Try again.`;
    throw isCutOff() ? new DocumentGone() : new ToolError(late ?? waiting ?? SILENT);
  }

  private arrive({ documentId, url, status }: Extract<TabToAgent, { type: 'document' }>): void {
    const newDocument = documentId !== this.documentId;
    this.awaySince = undefined;
    this.connections += 1;
    if (newDocument) Object.assign(this, { documentId, status, leavingFor: undefined });
    if (newDocument || url !== this.url) this.emit({ type: 'navigation', time: Date.now(), url, newDocument });
  }

  /** A page's ids are long, so that no two documents share one. An agent has to type ours. */
  private withShortId(request: RequestEvent): RequestEvent {
    const id = this.requestIds.get(request.id) ?? `r${++this.requests}`;
    this.requestIds.set(request.id, id);
    return { ...request, id };
  }

  private emit(given: PageEvent): void {
    const event = given.type === 'request' ? this.withShortId(given) : given;
    if (event.type === 'navigation') {
      this.url = event.url;
      this.moves += 1;
    }
    if (this.listeners.length === 0 && this.early.length < MAX_EARLY_EVENTS) this.early.push(event);
    for (const listener of this.listeners) listener(event);
  }
}
