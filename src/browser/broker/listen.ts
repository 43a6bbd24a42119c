import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage } from 'node:http';
import { WebSocketServer } from 'ws';
import { AGENT_PATH, MAX_MESSAGE_BYTES, PING_PATH, TAB_PATH } from '../../protocol/broker.ts';
import { isAllowedOrigin } from './origins.ts';
import { refuseUpgrade } from './sockets.ts';
import { Switchboard } from './switchboard.ts';

export interface BrokerOptions {
  port: number;
  tokenFile: string;
  idleMs: number;
}

const LOOPBACK_HOST = /^(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?$/i;
const MAX_CONNECTIONS = 500;

/** Listens, and then writes the token: of two brokers started at once, only the one that has the port does. */
export async function listenAsBroker({ port, tokenFile, idleMs }: BrokerOptions, onIdle: () => void): Promise<void> {
  const token = randomBytes(32).toString('hex');
  const switchboard = new Switchboard(idleMs, onIdle);
  const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES });

  const isForeign = ({ headers: { host = '', origin } }: IncomingMessage): boolean =>
    !LOOPBACK_HOST.test(host) || (origin !== undefined && !isAllowedOrigin(origin, switchboard.origins()));

  function hasToken({ headers }: IncomingMessage): boolean {
    const [given, wanted] = [Buffer.from(headers.authorization ?? ''), Buffer.from(`Bearer ${token}`)];
    return given.length === wanted.length && timingSafeEqual(given, wanted);
  }

  /** A browser puts an Origin on every socket, so a page can never pass for an agent. */
  function refusalOf(request: IncomingMessage): number | undefined {
    const isPage = request.headers.origin !== undefined;
    if (isForeign(request)) return 403;
    if (request.url === TAB_PATH) return isPage ? undefined : 403;
    if (request.url !== AGENT_PATH) return 404;
    if (isPage) return 403;
    return hasToken(request) ? undefined : 401;
  }

  const server = createServer((request, response) => {
    if (isForeign(request)) return void response.writeHead(403).end();
    if (request.url !== PING_PATH) return void response.writeHead(404).end();
    const { origin } = request.headers;
    response.writeHead(204, { 'cache-control': 'no-store', ...(origin && { 'access-control-allow-origin': origin }) });
    response.end();
  });
  server.maxConnections = MAX_CONNECTIONS;
  server.on('upgrade', (request: IncomingMessage, socket, head: Buffer) => {
    const refusal = refusalOf(request);
    if (refusal) return refuseUpgrade(socket, refusal);
    const { origin } = request.headers;
    sockets.handleUpgrade(request, socket, head, (peer) =>
      origin === undefined ? switchboard.addAgent(peer) : switchboard.addTab(peer, origin),
    );
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');

  const removeToken = (): void => rmSync(tokenFile, { force: true });
  removeToken();
  writeFileSync(tokenFile, token, { mode: 0o600, flag: 'wx' });
  process.once('exit', removeToken);
}
