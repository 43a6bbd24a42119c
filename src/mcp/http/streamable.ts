import { NodeStreamableHTTPServerTransport, toNodeHandler, toWebRequest } from '@modelcontextprotocol/node';
import {
  createMcpHandler,
  isInitializeRequest,
  isJSONRPCNotification,
  isJSONRPCRequest,
  isLegacyRequest,
} from '@modelcontextprotocol/server';
import type { Request, Response } from 'express';
import type { Caller } from '../../core/call.ts';
import type { Dispatcher } from '../../toolkit/dispatcher.ts';
import { watchResources } from '../resources.ts';
import { createServer } from '../server.ts';
import type { Sessions } from './sessions.ts';

/** A cancelled request gets no answer, so the SDK would hold its connection open for as long as the session lasts. */
class SessionTransport extends NodeStreamableHTTPServerTransport {
  /** Requests that have a connection to themselves; one in a batch does not. */
  private readonly waiting = new Set<unknown>();

  async serve(request: Request, response: Response): Promise<void> {
    const message: unknown = request.body;
    if (isJSONRPCRequest(message)) {
      this.waiting.add(message.id);
      response.once('close', () => this.waiting.delete(message.id));
    }
    await this.handleRequest(request, response, message);
    if (!isJSONRPCNotification(message) || message.method !== 'notifications/cancelled') return;
    const id = message.params?.requestId;
    if (this.waiting.has(id)) this.closeSSEStream(id as string | number);
  }
}

/** Streamable HTTP. An old client needs a session for cancellation and sampling; any other request stands alone. */
export class StreamableEndpoint {
  private readonly handler;
  private readonly serveAlone;
  private readonly stopWatching;

  constructor(
    dispatcher: Dispatcher,
    private readonly sessions: Sessions,
  ) {
    // One object for them all, so that "the dev servers" and "the last run" carry from one request to the next.
    const caller: Caller = { id: 'http', sessionless: true };
    this.handler = createMcpHandler(() => createServer(dispatcher, caller, 'none'));
    this.serveAlone = toNodeHandler(this.handler);
    this.stopWatching = watchResources(dispatcher.host, (uri) => this.handler.notify.resourceUpdated(uri));
  }

  async serve(request: Request, response: Response): Promise<void> {
    const body: unknown = request.body;
    const sessionId = request.get('mcp-session-id');
    const wantsSession = sessionId !== undefined || isInitializeRequest(body);
    if (!wantsSession || !(await isLegacyRequest(await toWebRequest(request, body), body))) {
      return this.serveAlone(request, response, body);
    }
    // Some clients keep the header of a lost session when they start over.
    if (sessionId !== undefined && !isInitializeRequest(body)) {
      return this.sessions.resume(sessionId, SessionTransport, response).serve(request, response);
    }
    const transport = await this.sessions.begin(
      response,
      (id) => new SessionTransport({ sessionIdGenerator: () => id }),
    );
    await transport.serve(request, response);
    // The handshake was refused, so nobody knows the id.
    if (transport.sessionId === undefined) await transport.close();
  }

  async close(): Promise<void> {
    this.stopWatching();
    await this.handler.close();
  }
}
