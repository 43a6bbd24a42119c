import {
  INVALID_REQUEST,
  parseJSONRPCMessage,
  type JSONRPCMessage,
  type Transport,
} from '@modelcontextprotocol/server';
import type { Request, Response } from 'express';
import { Refusal } from './refusal.ts';
import type { Sessions } from './sessions.ts';

export const MESSAGES_PATH = '/messages';

const KEEP_ALIVE_MS = 15_000;
const MAX_UNREAD_BYTES = 64 * 1024 * 1024;

/** The HTTP+SSE transport of revision 2024-11-05, which the SDK no longer has. The stream is the session. */
class SseTransport implements Transport {
  onclose?: Transport['onclose'];
  onmessage?: Transport['onmessage'];

  constructor(
    readonly sessionId: string,
    private readonly stream: Response,
  ) {}

  async start(): Promise<void> {
    const keepAlive = setInterval(() => this.write(': keepalive'), KEEP_ALIVE_MS).unref();
    this.stream.once('close', () => {
      clearInterval(keepAlive);
      this.onclose?.();
    });
    this.stream.writeHead(200, {
      'Content-Type': 'text/event-stream',
      'Cache-Control': 'no-cache, no-transform',
      'X-Accel-Buffering': 'no',
    });
    this.write(`event: endpoint\ndata: ${MESSAGES_PATH}?sessionId=${this.sessionId}`);
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.write(`event: message\ndata: ${JSON.stringify(message)}`);
  }

  async close(): Promise<void> {
    this.stream.end();
  }

  private write(event: string): void {
    if (this.stream.writableLength > MAX_UNREAD_BYTES) this.stream.destroy();
    else if (!this.stream.writableEnded) this.stream.write(`${event}\n\n`);
  }
}

export async function openStream(sessions: Sessions, response: Response): Promise<void> {
  await sessions.begin(response, (id) => new SseTransport(id, response));
}

function messageIn(body: unknown): JSONRPCMessage {
  try {
    return parseJSONRPCMessage(body);
  } catch {
    throw new Refusal(400, 'The request is not one JSON-RPC message.', { code: INVALID_REQUEST });
  }
}

/** Takes a client's message. The answer goes down its stream. */
export function receiveMessage(sessions: Sessions, request: Request, response: Response): void {
  const { sessionId } = request.query;
  const transport = sessions.resume(typeof sessionId === 'string' ? sessionId : '', SseTransport, response);
  transport.onmessage?.(messageIn(request.body));
  response.sendStatus(202);
}
