import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import sirv from 'sirv';
import { isLocalUrl } from '../core/local-hosts.ts';
import { Workspace } from '../core/workspace.ts';

/** The files that one URL path can stand for. */
const ENDINGS = ['', '.html', '/index.html'];

/** No dotfile, no secret, no link out of the site, and no request that a foreign page aimed here by its own DNS name. */
function isServable(site: Workspace, { url = '/', headers }: IncomingMessage): boolean {
  try {
    const name = decodeURIComponent(url.replace(/[?#].*/s, ''));
    if (!isLocalUrl(`http://${headers.host}`) || /[\\/]\.(?!well-known\/)/.test(name)) return false;
    return ENDINGS.every((ending) => !site.isSensitive(site.resolve(`.${name}${ending}`)));
  } catch {
    return false;
  }
}

/** The dev server of a site that has none. */
export function serveStaticSite(folder: string, port: number): void {
  const site = new Workspace(folder);
  const send = sirv(site.root.absolute, { dev: true, etag: true, extensions: ['html'] });
  const server = createServer((request, response) => {
    const notFound = (): void => void response.writeHead(404, { 'content-type': 'text/plain' }).end('Not found');
    if (isServable(site, request)) send(request, response, notFound);
    else notFound();
  });
  server.listen(port, '127.0.0.1', () => {
    process.stdout.write(`Serving ${folder} at http://localhost:${(server.address() as AddressInfo).port}\n`);
  });
}
