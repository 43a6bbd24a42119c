import { createServer } from 'node:http';

/** A server whose pages and routes each test adds for itself. */
export async function startSite(create = createServer, scheme = 'http') {
  const routes = new Map();
  const server = create((request, response) => {
    const route = routes.get(new URL(request.url, 'http://site').pathname);
    if (route) route(request, response);
    else response.writeHead(404, { 'content-type': 'text/plain' }).end('no such thing');
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const { port } = server.address();
  const origin = `${scheme}://127.0.0.1:${port}`;
  let pages = 0;

  function route(path, handler) {
    routes.set(path, handler);
    return site.origin + path;
  }

  /** `delayMs` plays a slow server. */
  function serve(path, body, { type = 'text/html', status = 200, headers = {}, delayMs = 0 } = {}) {
    const sent =
      type === 'text/html' && site.preamble ? body.replace(/^(<!doctype html>)?/, `$&${site.preamble}`) : body;
    return route(path, (_, response) => {
      setTimeout(() => response.writeHead(status, { 'content-type': type, ...headers }).end(sent), delayMs);
    });
  }

  const site = {
    /** Where a browser finds it. A suite may put a proxy's here. */
    origin,
    /** Put ahead of each page's own markup, as an app puts the bridge. */
    preamble: '',
    /** The same server, which to a browser is another site. */
    otherOrigin: `${scheme}://localhost:${port}`,
    route,
    serve,
    script: (path, code, options = {}) => serve(path, code, { type: 'text/javascript', ...options }),
    json: (path, data, options = {}) => serve(path, JSON.stringify(data), { type: 'application/json', ...options }),
    page: (html, options = {}) => serve(`/page-${++pages}`, `<!doctype html><meta charset="utf-8">${html}`, options),
    close() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(resolve));
    },
  };
  return site;
}
