import facts from 'virtual:facts';
import { mockFor, replyOf, type Mock, type MockMethods } from '../protocol/mocks.ts';

let mocks: Mock[] = [];

const find = (method: string, url: string | URL): Mock | undefined =>
  mockFor(mocks, method.toUpperCase(), new URL(url, document.baseURI), facts);

function mockFetch(): void {
  const realFetch = window.fetch.bind(window);
  window.fetch = async function fetch(input, init) {
    const request = input instanceof Request ? input : undefined;
    const mock = find(init?.method ?? request?.method ?? 'GET', request?.url ?? (input as string | URL));
    if (!mock) return realFetch(input, init);
    await new Promise((resolve) => setTimeout(resolve, mock.delayMs));
    (init?.signal ?? request?.signal)?.throwIfAborted();
    if (mock.abort) throw new TypeError('Failed to fetch');
    const reply = replyOf(mock);
    if (!reply) return realFetch(input, init);
    const body = [204, 205, 304].includes(reply.status) ? null : reply.body;
    return new Response(body, { status: reply.status, headers: { 'content-type': reply.contentType } });
  };
}

/** The request is sent to a blob instead, so that the browser itself fires the events and parses the body. */
function mockXhr(): void {
  const { prototype } = XMLHttpRequest;
  const open = Reflect.get(prototype, 'open') as (...args: unknown[]) => void;
  const send = Reflect.get(prototype, 'send');
  const delays = new WeakMap<XMLHttpRequest, number | undefined>();

  prototype.open = function (this: XMLHttpRequest, method: string, url: string | URL, ...rest: unknown[]): void {
    const mock = find(method, url);
    const reply = mock && replyOf(mock);
    delays.set(this, mock?.delayMs);
    Reflect.deleteProperty(this, 'status');
    if (!reply && !mock?.abort) return open.call(this, method, url, ...rest);
    const blob = URL.createObjectURL(new Blob([reply?.body ?? ''], { type: reply?.contentType }));
    if (mock?.abort) URL.revokeObjectURL(blob);
    else Object.defineProperty(this, 'status', { configurable: true, value: reply?.status });
    this.addEventListener('loadend', () => URL.revokeObjectURL(blob), { once: true });
    open.call(this, 'GET', blob, ...rest);
  };

  prototype.send = function (this: XMLHttpRequest, body): void {
    const delayMs = delays.get(this);
    if (!delayMs) return send.call(this, body);
    setTimeout(() => this.readyState === XMLHttpRequest.OPENED && send.call(this, body), delayMs);
  };
}

export function installMocks(): MockMethods {
  mockFetch();
  mockXhr();
  return { setMocks: (given) => void (mocks = given), reset: () => void (mocks = []) };
}
