import { channel } from 'node:diagnostics_channel';
import { isAwake } from '../channel.ts';
import { fromOrigin, originHere } from '../origins.ts';
import { before, ownerOf, safely, wrap, type Fields, type Method } from '../patch.ts';
import { Call } from './call.ts';
import { mockOf, mockSocket, takesOver } from './mocks.ts';

interface Message {
  request: { method: string; origin: string; path: string; onError(error: Error): void };
  response: { statusCode: number; headers: Buffer[] | Record<string, unknown> };
  error: unknown;
}

const calls = new WeakMap<object, Call>();
const channels = ['create', 'headers', 'error'].map((name) => channel(`undici:request:${name}`));
let isMocking = false;

const urlOf = (origin: unknown, path: unknown): string => new URL(origin as string).origin + String(path);

function created({ request }: Message): void {
  const url = urlOf(request.origin, request.path);
  const call = new Call(request.method, url, isMocking);
  calls.set(request, call);
  for (const name of ['onData', 'onResponseData']) before(request, name, (_, [chunk]) => call.received(chunk));
  const mock = !isMocking && mockOf(request.method, url);
  if (!mock || !takesOver(mock)) return;
  // A copy of undici inside a bundle is out of reach. Its request must still not be sent.
  request.onError(new Error(`web-dev-mcp has a mock for ${url}, but cannot answer this HTTP client`));
}

function answered({ request, response: { statusCode, headers } }: Message): void {
  if (statusCode < 200) return;
  calls.get(request)?.answered(statusCode, (name) => {
    if (!Array.isArray(headers)) return headers[name];
    const values = headers.filter((_, at) => at % 2 === 1 && String(headers[at - 1]).toLowerCase() === name);
    return values.join(', ') || undefined;
  });
}

/** Every copy of undici tells of its requests here, also the one behind `fetch`. */
export function watchUndici(): void {
  const listeners = [created, answered, ({ request, error }: Message) => calls.get(request)?.failed(error)];
  channels.forEach((one, at) => one.subscribe((message) => safely(() => listeners[at]?.(message as Message))));
}

type ClientClass = new (origin: unknown, options: object) => { dispatch: Method; close(): Promise<void> };

/** For the package's own functions. A mocked request goes to a real client of the package, on a made-up connection. */
export function mockUndici(undici: Fields): void {
  const Client = undici.Client as ClientClass;
  const around = (dispatch: Method<Fields>): Method<Fields> =>
    function (...args) {
      if (!isAwake() || isMocking) return dispatch.apply(this, args);
      const options = args[0] as Message['request'];
      const url = Object.getOwnPropertySymbols(this).find(({ description }) => description === 'url');
      const origin = options.origin ?? (url && this[url]);
      const mock = safely(() => mockOf(options.method, urlOf(origin, options.path)));
      if (!mock || !takesOver(mock)) return fromOrigin(originHere(), () => dispatch.apply(this, args));
      const connect = (_: unknown, done: Method<void>): void =>
        queueMicrotask(() => done(null, mockSocket(mock, options.method)));
      const client = new Client(new URL(origin).origin, { connect });
      isMocking = true;
      try {
        return client.dispatch(...args);
      } finally {
        isMocking = false;
        client.close().catch(() => undefined);
      }
    };
  // The shared dispatcher may be that of Node's own copy.
  for (const dispatcher of [Client.prototype, (undici.getGlobalDispatcher as () => unknown)()])
    wrap(ownerOf(dispatcher, 'dispatch'), 'dispatch', around);
}
