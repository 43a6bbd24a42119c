import type { ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { isUtf16 } from '../../../core/decode.ts';
import { SCRIPT_PATH } from '../../../protocol/reports.ts';
import { decoderFor, decodeStart, isDecodable } from '../encodings.ts';
import { firstOf, type Headers } from '../headers.ts';
import { HeadFilter } from './head-filter.ts';
import { ScriptPolicy } from './script-policy.ts';
import { openingOf, type Opening } from './tokens.ts';

export interface HtmlReply {
  status: number;
  statusText?: string;
  headers: Headers;
  body: AsyncIterable<Buffer>;
}

export interface Injection {
  /** The Host that the browser asked for. */
  host: string;
  appOrigin: string;
  /** The browser shows the reply as a tab's page, so even a fragment is a whole document. */
  isPage: boolean;
  /** Starts a page session and gives its id. `obstacle` says why the page goes without our script. */
  begin(obstacle?: string): string;
}

interface Start {
  raw: Buffer;
  opening?: Opening;
  obstacle?: string;
}

const MOST_HELD = 64 * 1024;
const POLICY_HEADERS = ['content-security-policy', 'content-security-policy-report-only'];
/** These describe the app's bytes. Without validators the browser also asks afresh, so that each load gets its own id. */
const OUTDATED = /^(?:content-(?:length|encoding|md5|digest)|(?:repr-)?digest|etag|last-modified|accept-ranges)$/;

export function scriptTag(pageId: string, nonce?: string): string {
  return `<script src="${SCRIPT_PATH}" data-page="${pageId}"${nonce ? ` nonce="${nonce}"` : ''}></script>`;
}

/** Reads just enough to tell a document from a fragment. */
async function readStart(chunks: AsyncIterator<Buffer>, headers: Headers): Promise<Start> {
  let raw = Buffer.alloc(0);
  for (;;) {
    const next = await chunks.next();
    if (!next.done) raw = Buffer.concat([raw, next.value]);
    const decoded = await decodeStart(raw, firstOf(headers['content-encoding']), MOST_HELD);
    if (decoded.length >= 3 && isUtf16(decoded, firstOf(headers['content-type'])))
      return { raw, obstacle: 'it is in UTF-16' };
    // A byte order mark takes up to three bytes.
    const opening = decoded.length >= 3 ? openingOf(decoded.toString('latin1'), next.done === true) : undefined;
    if (opening || next.done || Math.max(raw.length, decoded.length) >= MOST_HELD) return { raw, opening };
  }
}

async function* replayed(start: Buffer, rest: AsyncIterator<Buffer>): AsyncGenerator<Buffer> {
  yield start;
  yield* { [Symbol.asyncIterator]: () => rest };
}

function documentHeaders(headers: Headers, policy: ScriptPolicy): Headers {
  const kept = Object.fromEntries(Object.entries(headers).filter(([name]) => !OUTDATED.test(name)));
  for (const name of POLICY_HEADERS) {
    const value = kept[name];
    if (value) kept[name] = [value].flat().map((line) => policy.widenAll(line));
  }
  if (!/no-(?:store|cache)/i.test(String(kept['cache-control']))) kept['cache-control'] = 'no-cache';
  return kept;
}

/** Markup is ASCII in every charset of the web but UTF-16, so as Latin-1 the rest passes without being understood. */
function inserting(scriptAt: number, policy: ScriptPolicy, pageId: string) {
  return async function* (decoded: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    const filter = new HeadFilter(policy);
    let text = '';
    let isInserted = false;
    for await (const chunk of decoded) {
      text += chunk.toString('latin1');
      if (!isInserted && text.length < scriptAt) continue;
      // Filtered before the tag is written, so that it can take its nonce from a meta tag.
      const rest = filter.push(isInserted ? text : text.slice(scriptAt));
      yield Buffer.from(isInserted ? rest : text.slice(0, scriptAt) + scriptTag(pageId, policy.nonce) + rest, 'latin1');
      [text, isInserted] = ['', true];
    }
    yield Buffer.from(filter.held + text, 'latin1');
  };
}

/** Sends a `text/html` reply on: a document with our script as its first, anything else byte for byte. */
export async function sendHtml(reply: HtmlReply, response: ServerResponse, injection: Injection): Promise<void> {
  const { status, statusText, headers } = reply;
  const encoding = firstOf(headers['content-encoding']);
  if (!isDecodable(encoding)) {
    injection.begin(`its Content-Encoding, ${encoding}, cannot be decoded`);
    return pipeline(reply.body, response.writeHead(status, statusText, headers));
  }
  const chunks = reply.body[Symbol.asyncIterator]();
  const { raw, opening, obstacle = 'no markup could be read at its start' } = await readStart(chunks, headers);
  const body = replayed(raw, chunks);
  if (!opening || !(opening.isWhole || injection.isPage)) {
    if (injection.isPage) injection.begin(obstacle);
    return pipeline(body, response.writeHead(status, statusText, headers));
  }
  const policy = new ScriptPolicy(injection.host, injection.appOrigin);
  response.writeHead(status, statusText, documentHeaders(headers, policy));
  const insert = inserting(opening.scriptAt, policy, injection.begin());
  const decoder = decoderFor(encoding, raw);
  return decoder ? pipeline(body, decoder, insert, response) : pipeline(body, insert, response);
}
