import { EventEmitter } from 'node:events';
import type { CDPSession } from 'playwright-core';

interface Message {
  id?: number;
  sessionId?: string;
  method?: string;
  params?: object;
  result?: unknown;
  error?: { message: string };
}

export interface TargetInfo {
  targetId: string;
  type: string;
  url: string;
  openerId?: string;
  browserContextId?: string;
}

const CLOSED = 'Target closed';

/** A session that Playwright has no way to open: on a worker, or on a popup that has yet to load. */
export class TargetSession extends EventEmitter {
  private readonly awaited = new Map<number, (reply: Message) => void>();
  private readonly children = new Map<string, TargetSession>();
  private lastId = 0;
  private closed = false;

  constructor(private readonly post: (message: Message) => Promise<unknown>) {
    super();
    this.setMaxListeners(0);
    this.on('Target.detachedFromTarget', ({ sessionId }: { sessionId: string }) => {
      this.children.get(sessionId)?.end();
      this.children.delete(sessionId);
    });
  }

  /** It sends and listens as Playwright's do. */
  get cdp(): CDPSession {
    return this as unknown as CDPSession;
  }

  /** A session that this one has attached with `flatten`. */
  child(sessionId: string): TargetSession {
    const child = new TargetSession((message) => this.post({ ...message, sessionId }));
    this.children.set(sessionId, child);
    return child;
  }

  async send(method: string, params?: object): Promise<unknown> {
    if (this.closed) throw new Error(CLOSED);
    const id = ++this.lastId;
    const { result, error } = await new Promise<Message>((resolve) => {
      this.awaited.set(id, resolve);
      this.post({ id, method, params }).catch(() => resolve({ error: { message: CLOSED } }));
    }).finally(() => this.awaited.delete(id));
    if (error) throw new Error(`Protocol error (${method}): ${error.message}`);
    return result;
  }

  receive({ sessionId, ...message }: Message): void {
    if (sessionId) this.children.get(sessionId)?.receive(message);
    else if (message.id !== undefined) this.awaited.get(message.id)?.(message);
    else if (message.method) this.emit(message.method, message.params);
  }

  end(): void {
    this.closed = true;
    for (const child of this.children.values()) child.end();
    for (const answer of this.awaited.values()) answer({ error: { message: CLOSED } });
    this.emit('close');
  }
}

/** Gives the sessions that `parent` has attached without `flatten`, whose messages travel inside its own. */
export function sessionsWithin(parent: CDPSession): (sessionId: string) => TargetSession {
  const sessions = new Map<string, TargetSession>();
  const end = (sessionId: string): void => {
    sessions.get(sessionId)?.end();
    sessions.delete(sessionId);
  };
  parent.on('Target.receivedMessageFromTarget', ({ sessionId, message }) => {
    sessions.get(sessionId)?.receive(JSON.parse(message) as Message);
  });
  parent.on('Target.detachedFromTarget', ({ sessionId }) => end(sessionId));
  parent.on('close', () => [...sessions.keys()].forEach(end));
  return (sessionId) => {
    const session = new TargetSession((message) =>
      parent.send('Target.sendMessageToTarget', { sessionId, message: JSON.stringify(message) }),
    );
    sessions.set(sessionId, session);
    return session;
  };
}
