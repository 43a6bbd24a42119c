import type { IncomingMessage } from 'node:http';
import { decodeText } from '../../core/decode.ts';
import { codeOf, messageOf } from '../../core/errors.ts';
import { openRequest } from '../../core/local-http.ts';
import { duration } from '../../core/text.ts';
import { within } from '../../core/waiting.ts';
import { isTextual } from '../../protocol/content-type.ts';
import type { RequestEvent } from '../../protocol/events.ts';
import { errorsInReply, graphqlOutcome } from '../../protocol/graphql.ts';
import type { PageDriver } from '../driver.ts';
import type { Tab } from '../tab.ts';
import { TabCookies } from './cookies.ts';
import { loginHeaders } from './login.ts';

export interface DirectRequest {
  url: URL;
  method: string;
  /** By their names in lower case. They win over ours. */
  headers: Record<string, string>;
  body?: string;
}

export interface Answered {
  event: RequestEvent;
  /** Why the body is not whole: `the stream is still open`. */
  cut?: string;
}

const ANSWER_MS = 60_000;
const STREAM_MS = 1500;
const BODY_BYTES = 256 * 1024;
const KEPT_OF_REQUEST = 20_000;

let lastId = 0;

async function bodyOf(response: IncomingMessage): Promise<{ text?: string; cut?: string }> {
  const type = response.headers['content-type'] ?? '';
  const chunks: Buffer[] = [];
  let size = 0;
  const read = async (): Promise<string> => {
    for await (const chunk of response as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      if ((size += chunk.length) > BODY_BYTES) return `only its first ${BODY_BYTES / 1024} KB were read`;
    }
    return '';
  };
  const ending = read().catch(() => 'the connection broke before its end');
  const cut =
    (await within(/event-stream|ndjson/.test(type) ? STREAM_MS : ANSWER_MS, ending)) ??
    'it was still open, and was closed';
  response.destroy();
  if (isTextual(type) && !response.headers['content-encoding'])
    return { text: decodeText(Buffer.concat(chunks), type), cut: cut || undefined };
  return { cut: `${cut ? 'over ' : ''}${size} bytes of ${response.headers['content-encoding'] ?? type}, not shown` };
}

/** Sends a request from this process, as the tab's page would: with its cookies, which the reply may change, and its tokens. */
export async function sendFromHere(
  tab: Tab,
  driver: PageDriver | undefined,
  request: DirectRequest,
  signal: AbortSignal,
): Promise<Answered> {
  const { url, method, body } = request;
  const jar = new TabCookies(tab, driver);
  const cookies = (await jar.sentTo(url)).map(({ name, value }): [string, string] => [name, value]);
  const page = tab.url ? new URL(tab.url) : url;
  const headers = {
    ...(cookies.length > 0 && { cookie: cookies.map((pair) => pair.join('=')).join('; ') }),
    ...(method !== 'GET' && { origin: page.origin }),
    referer: `${page.origin}/${page.origin === url.origin && tab.url ? page.pathname.slice(1) : ''}`,
    ...(await loginHeaders(tab, driver, url, method, cookies)),
    ...request.headers,
    ...(body !== undefined && { 'content-length': String(Buffer.byteLength(body)) }),
  };
  const sent: RequestEvent = {
    type: 'request',
    direct: true,
    id: `h${++lastId}`,
    time: Date.now(),
    method,
    url: url.href,
    resource: 'fetch',
    requestHeaders: headers,
    responseHeaders: {},
    requestBody: body?.slice(0, KEPT_OF_REQUEST),
  };
  try {
    const response = await openRequest(url.href, { method, headers, body, signal, timeoutMs: ANSWER_MS });
    await jar.take(response.headers['set-cookie'] ?? [], url);
    const { text, cut } = await bodyOf(response);
    const named = Object.entries(response.headersDistinct).map(
      ([name, values = []]) => [name, values.join('\n')] as const,
    );
    const event = {
      ...sent,
      status: response.statusCode,
      responseHeaders: Object.fromEntries(named),
      responseBody: text,
      durationMs: Date.now() - sent.time,
    };
    return { event: { ...event, ...graphqlOutcome(event, errorsInReply(text)) }, cut };
  } catch (error) {
    signal.throwIfAborted();
    const failure =
      codeOf(error) === 'ABORT_ERR' ? `no answer within ${duration(ANSWER_MS)}` : (codeOf(error) ?? messageOf(error));
    return { event: { ...sent, failure, durationMs: Date.now() - sent.time } };
  }
}
