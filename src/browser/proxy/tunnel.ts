import type { IncomingMessage } from 'node:http';
import { connect as connectPlain, isIP, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { connect as connectSecure } from 'node:tls';
import { localConnection, portOf } from '../../core/local-http.ts';
import { refuseUpgrade } from '../broker/sockets.ts';
import type { Upstream } from './addresses.ts';
import { sentHeaders } from './headers.ts';
import { causeOf } from './outage.ts';
import type { HttpEntry } from './traffic-log.ts';

const PROBE_TIMEOUT_MS = 2000;

function connectTo({ url }: Upstream, onConnected: () => void): Socket {
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const options = { host, port: portOf(url.href), ...localConnection(url.hostname) };
  if (url.protocol === 'http:') return connectPlain(options, onConnected).setNoDelay();
  return connectSecure({ ...options, servername: isIP(host) ? undefined : host }, onConnected).setNoDelay();
}

/** Why the app accepts no connection, if it does not. It is sent no request. */
export function outageOf(upstream: Upstream): Promise<string | undefined> {
  return new Promise((resolve) => {
    const end = (cause?: string): void => {
      socket.destroy();
      resolve(cause);
    };
    const socket = connectTo(upstream, () => end());
    socket.setTimeout(PROBE_TIMEOUT_MS, () => end('the connection timed out'));
    socket.on('error', (error) => end(causeOf(error)));
  });
}

/** Joins the browser and the app for an upgrade, such as a hot-reload socket. Nothing in it is read but the status. */
export function tunnel(
  upstream: Upstream,
  request: IncomingMessage,
  browser: Duplex,
  early: Buffer,
  entry: HttpEntry,
): void {
  const sent = [...sentHeaders(request, upstream), 'connection', 'Upgrade', 'upgrade', request.headers.upgrade ?? ''];
  const headers = sent.map((text, index) => text + (index % 2 === 0 ? ': ' : '\r\n')).join('');
  const unreachable = (error: Error): void => {
    entry.status = 502;
    entry.failure = causeOf(error);
    refuseUpgrade(browser, 502);
  };
  const app = connectTo(upstream, () => {
    app.off('error', unreachable).write(`${request.method} ${request.url} HTTP/1.1\r\n${headers}\r\n`, 'latin1');
    app.write(early);
    app.once('data', (chunk: Buffer) => (entry.status = Number(chunk.toString('latin1', 9, 12)) || undefined));
    app.on('error', () => browser.destroy());
    browser.pipe(app).pipe(browser);
  });
  app.on('error', unreachable);
  browser.on('close', () => app.destroy());
}
