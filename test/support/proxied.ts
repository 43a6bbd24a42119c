import { once } from 'node:events';
import { createServer, request, type IncomingMessage, type RequestListener, type Server } from 'node:http';

/** An app whose routes a test sets as it goes, by path. */
export async function startApp({
  port = 0,
  make = (handler: RequestListener) => createServer(handler) as Server,
} = {}) {
  const routes: Record<string, RequestListener> = {};
  const server = make((incoming, response) => {
    const route = routes[incoming.url.replace(/\?.*/, '')];
    if (route) route(incoming, response);
    else response.writeHead(404).end();
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const own = (server.address() as { port: number }).port;
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  return { server, routes, port: own, url: `http://localhost:${own}`, close };
}

export type App = Awaited<ReturnType<typeof startApp>>;

export function reply(body: string | Uint8Array, headers: object = {}, status = 200): RequestListener {
  return (_, response) => void response.writeHead(status, { 'content-type': 'text/html', ...headers }).end(body);
}

interface Options {
  method?: string;
  headers?: Record<string, string>;
  body?: string | Uint8Array;
}

/** Resolves with the headers. Unlike fetch, it sends any Host and decodes nothing. */
export async function open(url: string, { body, ...options }: Options = {}) {
  const [response] = await once(request(url, { ...options, agent: false }).end(body), 'response');
  return response as IncomingMessage;
}

export async function ask(url: string, options: Options = {}) {
  const response = await open(url, options);
  const bytes = Buffer.concat(await response.toArray());
  return { status: response.statusCode, headers: response.headers, bytes, text: bytes.toString() };
}
