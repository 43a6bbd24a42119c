import { Agent, type ClientRequest, type IncomingMessage, type RequestOptions } from 'node:http';
import type { Socket } from 'node:net';
import { before, safely, wrap, type Method } from '../patch.ts';
import { currentStory } from '../story.ts';
import { Call } from './call.ts';
import { mockOf, mockSocket, takesOver } from './mocks.ts';

function urlOf({ protocol, host, path }: ClientRequest, { port }: RequestOptions): string {
  // A request to a proxy has the whole address as its path.
  if (/^https?:/.test(path)) return path;
  return new URL(`${protocol}//${host.includes(':') ? `[${host}]` : host}:${port}`).origin + path;
}

function listen(request: ClientRequest, call: Call): void {
  // A listener of ours would take an unhandled error or an unread response off Node's hands.
  before(request, 'emit', (_, [name, value]) => {
    if (name === 'error') call.failed(value);
    if (name !== 'response') return;
    const response = value as IncomingMessage;
    call.answered(response.statusCode ?? 0, (header) => response.headers[header]);
    if ((response.statusCode ?? 0) >= 400) before(response, 'push', (__, [chunk]) => call.received(chunk));
  });
}

/** A front server that hands its own request on, as Vite's proxy and Nuxt do. */
function isPassedOn({ method, path }: ClientRequest, { headers = {}, socketPath }: RequestOptions): boolean {
  const story = currentStory();
  const agent = story?.request.headers['user-agent'];
  return (
    !!socketPath ||
    (story?.method === method &&
      story.url === path &&
      (headers as Record<string, unknown>)['user-agent'] === agent &&
      !!agent)
  );
}

/** Every request of `http` and `https` is given to an agent as it is made. */
export function watchHttpCalls(): void {
  const around = (addRequest: Method): Method =>
    function (...args) {
      const [request, options] = args as [ClientRequest, RequestOptions];
      const mock = safely(() => {
        const url = urlOf(request, options);
        const found = isPassedOn(request, options) ? undefined : mockOf(request.method, url);
        listen(request, new Call(request.method, url, found && takesOver(found)));
        return found;
      });
      if (!mock) return addRequest.apply(this, args);
      if (!takesOver(mock)) return void setTimeout(() => addRequest.apply(this, args), mock.delayMs);
      request.shouldKeepAlive = false;
      return request.onSocket(mockSocket(mock, request.method) as Socket);
    };
  wrap(Agent.prototype, 'addRequest', around);
}
