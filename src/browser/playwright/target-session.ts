import { EventEmitter } from 'node:events';
import type { CDPSession } from 'playwright-core';
import { ignore } from './session.ts';

interface Message {
  id?: number;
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
class TargetSession extends EventEmitter {
  private readonly awaited = new Map<number, (reply: Message) => void>();
  private lastId = 0;
  private closed = false;

  constructor(
    private readonly parent: CDPSession,
    private readonly targetId: string,
  ) {
    super();
    this.setMaxListeners(0);
  }

  async send(method: string, params?: object): Promise<unknown> {
    if (this.closed) throw new Error(CLOSED);
    const id = ++this.lastId;
    const message = JSON.stringify({ id, method, params });
    const { result, error } = await new Promise<Message>((resolve) => {
      this.awaited.set(id, resolve);
      this.parent
        .send('Target.sendMessageToTarget', { targetId: this.targetId, message })
        .catch(() => resolve({ error: { message: CLOSED } }));
    }).finally(() => this.awaited.delete(id));
    if (error) throw new Error(`Protocol error (${method}): ${error.message}`);
    return result;
  }

  async detach(): Promise<void> {
    await this.parent.send('Target.detachFromTarget', { targetId: this.targetId }).catch(ignore);
  }

  receive(message: Message): void {
    if (message.id !== undefined) this.awaited.get(message.id)?.(message);
    else if (message.method) this.emit(message.method, message.params);
  }

  end(): void {
    this.closed = true;
    for (const answer of this.awaited.values()) answer({ error: { message: CLOSED } });
    this.emit('close');
  }
}

/**
 * Gives sessions whose messages travel inside those of `parent`, which must be attached to the target or about to be.
 * They go by the target's id, so that they can be sent without waiting for the answer to attaching.
 */
export function sessionsWithin(parent: CDPSession): (targetId: string) => CDPSession {
  const sessions = new Map<string, TargetSession>();
  const end = (targetId: string): void => {
    sessions.get(targetId)?.end();
    sessions.delete(targetId);
  };
  parent.on('Target.receivedMessageFromTarget', ({ targetId = '', message }) => {
    sessions.get(targetId)?.receive(JSON.parse(message) as Message);
  });
  parent.on('Target.detachedFromTarget', ({ targetId = '' }) => end(targetId));
  parent.on('Target.targetDestroyed', ({ targetId }) => end(targetId));
  parent.on('close', () => [...sessions.keys()].forEach(end));
  return (targetId) => {
    const session = new TargetSession(parent, targetId);
    sessions.set(targetId, session);
    return session as unknown as CDPSession;
  };
}
