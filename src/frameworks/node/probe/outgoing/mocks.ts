import { STATUS_CODES } from 'node:http';
import { Duplex } from 'node:stream';
import { mockFor, replyOf, type Mock } from '../../../../protocol/mocks.ts';
import { gatherPageFacts } from '../../../../protocol/page-facts.ts';
import { orders, refreshOrders } from '../channel.ts';
import { contexts, currentStory } from '../story.ts';

const NO_FACTS = gatherPageFacts([]);
const BODILESS = [204, 205, 304];

/** A mock is for the calls of the app, and not for a dev server's proxy or a framework's own requests. */
export function mockOf(method: string, url: string): Mock | undefined {
  const story = currentStory();
  const { mocks } = story ? orders() : refreshOrders();
  if (mocks.length === 0 || contexts.getStore()?.story?.isTooling) return undefined;
  return mockFor(mocks, method.toUpperCase(), new URL(url), NO_FACTS);
}

/** False for a mock that only delays the real reply. */
export function takesOver(mock: Mock): boolean {
  return !!mock.abort || replyOf(mock) !== undefined;
}

export function refusal(): Error {
  return Object.assign(new Error('connect ECONNREFUSED'), { code: 'ECONNREFUSED' });
}

export function answerOf(
  mock: Mock,
  method: string,
): { status: number; headers: Record<string, string>; body?: string } {
  const { status = 200, body = '', contentType = '' } = replyOf(mock) ?? {};
  const hasBody = method.toUpperCase() !== 'HEAD' && !BODILESS.includes(status);
  return { status, headers: { 'content-type': contentType.replace(/[\r\n]/g, ' ') }, body: hasBody ? body : undefined };
}

/** Stands in for a connection, and answers the one request that is written to it. */
export function mockSocket(mock: Mock, method: string): Duplex {
  const { status, headers, body = '' } = answerOf(mock, method);
  const fields = { ...headers, 'content-length': Buffer.byteLength(body), connection: 'close' };
  const head = [
    `HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ''}`,
    ...Object.entries(fields).map((pair) => pair.join(': ')),
  ];
  const timers: { reply?: NodeJS.Timeout; idle?: NodeJS.Timeout } = {};
  const reply = (): unknown =>
    mock.abort ? socket.destroy(refusal()) : socket.push(`${head.join('\r\n')}\r\n\r\n${body}`);
  const socket = new Duplex({
    read() {},
    write(_chunk, _encoding, done) {
      timers.reply ??= setTimeout(reply, mock.delayMs ?? 0);
      done();
    },
    destroy(error, done) {
      for (const timer of Object.values(timers)) clearTimeout(timer);
      done(error);
    },
  });
  const same = (): Duplex => socket;
  return Object.assign(socket, {
    connecting: false,
    setNoDelay: same,
    setKeepAlive: same,
    ref: same,
    unref: same,
    destroySoon: () => socket.destroy(),
    setTimeout(ms: number, listener?: () => void): Duplex {
      clearTimeout(timers.idle);
      if (ms > 0) timers.idle = setTimeout(() => socket.emit('timeout'), ms).unref();
      return listener ? socket.once('timeout', listener) : socket;
    },
  });
}
