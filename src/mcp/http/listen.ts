import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import express, { type Express } from 'express';
import { codeOf, messageOf, ToolError } from '../../core/errors.ts';
import { clip } from '../../core/text.ts';
import { VERSION } from '../../core/version.ts';
import type { Host } from '../../toolkit/host.ts';
import { hostnameOf, isLoopback, jsonBody, knownHostsOnly, noOtherPages, tokenHoldersOnly } from './guards.ts';
import { LimitedDispatcher } from './limited-dispatcher.ts';
import { answerRefusal, Refusal } from './refusal.ts';
import { reportRoutes } from './reports.ts';
import { Sessions } from './sessions.ts';
import { MESSAGES_PATH, openStream, receiveMessage } from './sse.ts';
import { StreamableEndpoint } from './streamable.ts';

/** Longer than clients and proxies keep an idle connection, so that we never close one just as they reuse it. */
const KEEP_ALIVE_MS = 125_000;
const EVERY_ADDRESS = ['0.0.0.0', '[::]'];

export interface HttpServer {
  /** The origin that a client on this machine uses. */
  origin: string;
  close(): Promise<void>;
}

function routes(host: Host, token: string | undefined, sessions: Sessions, streamable: StreamableEndpoint): Express {
  const { allowedHosts, host: address, maxBodyBytes } = host.settings;
  const ownNames = EVERY_ADDRESS.includes(hostnameOf(address)) ? [] : [address];
  const forClients = [noOtherPages, tokenHoldersOnly(token, 'Bearer'), jsonBody(maxBodyBytes)];
  const workspace = host.appIfOpen();
  // In any other mode Express shows stack traces to the client.
  const web = express().disable('x-powered-by').set('env', 'production');
  web.use(knownHostsOnly([...allowedHosts, ...ownNames]));
  web.get('/health', (_request, response) => void response.json({ status: 'ok', version: VERSION }));
  web.all('/mcp', ...forClients, (request, response) => streamable.serve(request, response));
  web.get('/sse', ...forClients, (_request, response) => openStream(sessions, response));
  web.post(MESSAGES_PATH, ...forClients, (request, response) => receiveMessage(sessions, request, response));
  if (workspace) web.use('/reports', tokenHoldersOnly(token, 'Basic'), reportRoutes(workspace));
  web.use(({ method, path }) => {
    throw new Refusal(404, `Nothing answers ${method} ${clip(path, 100)}. There are /mcp, /sse, /health and /reports.`);
  });
  return web.use(answerRefusal);
}

/** Serves MCP on HTTP. Throws a ToolError if it may not, or cannot, listen where the settings say. */
export async function serveOnHttp(host: Host, token: string | undefined): Promise<HttpServer> {
  const { host: address, port } = host.settings;
  const hostname = hostnameOf(address);
  if (!token && !isLoopback(hostname)) {
    throw new ToolError(
      `--host ${address} would let other machines run programs here. Set MCP_HTTP_TOKEN to a long random text first.`,
    );
  }
  // Clients share the workspace, so none of them may choose it.
  host.offerRoot(undefined);
  const dispatcher = new LimitedDispatcher(host);
  const sessions = new Sessions(dispatcher);
  const streamable = new StreamableEndpoint(dispatcher, sessions);
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, routes(host, token, sessions, streamable));
  try {
    await once(server.listen(port, address.replace(/^\[|\]$/g, '')), 'listening');
  } catch (error) {
    const cause = codeOf(error) === 'EADDRINUSE' ? 'the port is in use' : messageOf(error);
    throw new ToolError(`Cannot listen on ${address} port ${port}: ${cause}. Choose another with --host or --port.`);
  }
  return {
    origin: `http://${EVERY_ADDRESS.includes(hostname) ? 'localhost' : hostname}:${(server.address() as AddressInfo).port}`,
    async close() {
      server.close();
      await Promise.all([sessions.endAll(), streamable.close()]);
      server.closeAllConnections();
    },
  };
}
