import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import type { Transport } from '@modelcontextprotocol/server';
import { counted } from '../../core/text.ts';
import type { Dispatcher } from '../../toolkit/dispatcher.ts';
import { createServer } from '../server.ts';
import { Refusal } from './refusal.ts';

/** Many clients never say goodbye. When the table is full, a session that has been silent this long gives way. */
const ABANDONED_MS = 5 * 60_000;
const SESSION_NOT_FOUND = -32_001;

interface Session {
  transport: Transport;
  connections: number;
  lastSeen: number;
  expiry?: NodeJS.Timeout;
}

/** The clients of revisions that have sessions, on either transport. Each is a caller of its own. */
export class Sessions {
  private readonly open = new Map<string, Session>();
  private count = 0;

  constructor(private readonly dispatcher: Dispatcher) {}

  /** Serves a new client on the transport made for its id, and counts `response` as its first connection. */
  async begin<Made extends Transport>(response: ServerResponse, make: (id: string) => Made): Promise<Made> {
    this.makeRoom();
    const id = randomUUID();
    const transport = make(id);
    const session: Session = { transport, connections: 0, lastSeen: Date.now() };
    const left = new AbortController();
    this.open.set(id, session);
    this.hold(session, response);
    transport.onclose = () => {
      clearTimeout(session.expiry);
      this.open.delete(id);
      left.abort();
    };
    // The session's id lets its holder act as this client, so it is not the name that replies may show.
    const caller = { id: `http-${++this.count}`, left: left.signal };
    await createServer(this.dispatcher, caller, 'subscribed').connect(transport);
    return transport;
  }

  /** The transport of a session, which stays alive at least as long as `response` is open. */
  resume<Kind extends Transport>(id: string, kind: new (...args: never[]) => Kind, response: ServerResponse): Kind {
    const session = this.open.get(id);
    if (!(session?.transport instanceof kind)) {
      const message = 'Session not found: it has ended, or the server has restarted. Connect again.';
      throw new Refusal(404, message, { code: SESSION_NOT_FOUND });
    }
    this.hold(session, response);
    return session.transport;
  }

  async endAll(): Promise<void> {
    await Promise.allSettled([...this.open.values()].map(({ transport }) => transport.close()));
  }

  private hold(session: Session, response: ServerResponse): void {
    clearTimeout(session.expiry);
    session.connections++;
    response.once('close', () => {
      session.lastSeen = Date.now();
      if (--session.connections > 0 || !this.open.has(session.transport.sessionId ?? '')) return;
      const { sessionIdleMs } = this.dispatcher.host.settings;
      session.expiry = setTimeout(() => void session.transport.close(), sessionIdleMs).unref();
    });
  }

  private makeRoom(): void {
    const { maxSessions } = this.dispatcher.host.settings;
    if (this.open.size < maxSessions) return;
    const [abandoned] = [...this.open.values()]
      .filter(({ connections, lastSeen }) => connections === 0 && Date.now() - lastSeen > ABANDONED_MS)
      .toSorted((a, b) => a.lastSeen - b.lastSeen);
    if (abandoned) return void abandoned.transport.close();
    const message = `The limit of ${counted(maxSessions, 'session')} is reached. Close a client, or raise --max-sessions.`;
    throw new Refusal(503, message, { headers: { 'Retry-After': '60' } });
  }
}
