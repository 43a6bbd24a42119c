import { once } from 'node:events';
import { createServer } from 'node:http';

/** Counts the requests for each address. A path gives HTML or a function that answers; any other is a plain page. */
export async function startCountingSite(pages = {}) {
  const requests: string[] = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    const page = pages[request.url.replace(/\?.*/, '')] ?? '<h1>A page</h1>';
    response.setHeader('content-type', 'text/html; charset=utf-8').setHeader('cache-control', 'no-store');
    if (typeof page === 'function') page(response, request);
    else response.end(page);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    origin: `http://127.0.0.1:${server.address().port}`,
    pages,
    hits: (address: string) => requests.filter((each) => each === address).length,
    close() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(resolve));
    },
  };
}
