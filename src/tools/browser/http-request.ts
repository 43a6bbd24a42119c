import { z } from 'zod';
import type { RequestResult } from '../../browser/direct/request.ts';
import { ToolError } from '../../core/errors.ts';
import { isObject, tryParseJson } from '../../core/json.ts';
import { MASK } from '../../core/secrets/patterns.ts';
import { clip, lines } from '../../core/text.ts';
import { word } from '../../toolkit/arguments.ts';
import { defineTool } from '../../toolkit/tool.ts';
import { buildText, effectsText, lateText } from './effects-text.ts';
import { httpMethod, tabScope, textOrJson, trace } from './shared.ts';
import { withTrace } from './trace-text.ts';

const BODY_SHOWN = { passed: 2500, failed: 800 };
/** These would send it elsewhere than its URL says, or break its framing. */
const OWN_HEADER = /^(?:host|content-length|transfer-encoding|connection|upgrade)$/;

const headers = z.record(
  z.string().regex(/^[\w!#$%&'*+.^`|~-]{1,100}$/, 'a header name'),
  z.string().regex(/^[\t -~\u00a0-\u00ff]{0,16000}$/, 'one line of Latin-1 text'),
);

function typeOf(body: string): string {
  if (tryParseJson(body) !== undefined || /^\s*[[{]/.test(body)) return 'application/json';
  return /^[^=&\s]+=[^&\n]*(?:&[^=&\s]+=[^&\n]*)*$/.test(body)
    ? 'application/x-www-form-urlencoded'
    : 'text/plain; charset=utf-8';
}

/** In debug mode, Laravel and Symfony answer even a 404 with the framework's whole stack. */
function withoutStack(body: string): string {
  const reply = tryParseJson(body);
  if (!isObject(reply) || !Array.isArray(reply.trace) || !isObject(reply.trace[0]) || !('file' in reply.trace[0]))
    return body;
  const { trace: _, file: _file, line: _line, ...rest } = reply;
  return `${JSON.stringify(rest)} [its stack trace is left out]`;
}

function replyText(result: RequestResult): string {
  const { id, method, url, status, headers: got, body = '', cut, failedRequests, writes, notes } = result;
  const label = `${method} ${url} ${status}`;
  const failed = failedRequests.find((request) => request.id === id);
  // A page's markup says less than its gist, and a debug reply only repeats the error.
  const isShown = !failed?.serverError && !((failed ?? got.location) && /html/.test(got['content-type'] ?? ''));
  const plain = failed && { ...failed, requestBody: undefined, ...(isShown && { responseBody: undefined }) };
  const effects = effectsText({
    ...result,
    failedRequests: failedRequests.map((request) => (request === failed && plain ? plain : request)),
    writes: writes.filter((write) => write.url !== url),
  });
  const text = failed ? withoutStack(body.trim()) : body.trim();
  const shown = clip(text, BODY_SHOWN[failed || result.trace ? 'failed' : 'passed']);
  return lines(
    lateText(result),
    buildText(result.buildErrors, ''),
    !failed && !notes.some(({ request }) => request === label) && label,
    effects,
    got.location && `location: ${got.location}`,
    isShown && shown,
    isShown && shown.length < text.length && `[cut: ${body.length} characters in all]`,
    cut && `[its body: ${cut}]`,
    result.tab.startsWith('tab-') && `tab: "${result.tab}" (name it in later calls)`,
  );
}

export const httpRequest = defineTool({
  name: 'http_request',
  effect: 'execute',
  description:
    "Call the app's API with the tab's login and CSRF token. Gives the reply, and errors and notes at source lines.",
  keywords: 'curl fetch post get put delete send endpoint rest json graphql webhook backend',
  input: {
    url: word.describe('A path, or a URL of a dev server or an open tab'),
    method: httpMethod.optional().describe('Default: GET, or POST with a body'),
    headers: headers.optional(),
    body: textOrJson.optional().describe('JSON, a=1&b=2, or text'),
    tab: tabScope.tab,
    trace,
  },
  async run({ url, method: given, headers: named = {}, body, tab, trace: traces }, app, call) {
    const method = given?.toUpperCase() ?? (body === undefined ? 'GET' : 'POST');
    const own = Object.entries(named).map(([name, value]) => [name.toLowerCase(), value] as const);
    const [reserved] = own.find(([name]) => OWN_HEADER.test(name)) ?? [];
    if (reserved) throw new ToolError(`The header ${reserved} follows from the URL and the body, and cannot be set.`);
    if (method === 'CONNECT') throw new ToolError('CONNECT opens a tunnel, which http_request does not do.');
    if (body !== undefined && /^(?:GET|HEAD)$/.test(method))
      throw new ToolError(`A ${method} has no body. Put the values in the URL.`);
    if (own.some(([, value]) => value.includes(MASK)))
      throw new ToolError(
        `A header holds ${MASK}, which stands for a secret. Leave it out: the tab's login is sent anyway.`,
      );
    const usual = {
      accept: 'application/json, text/plain, */*',
      ...(body !== undefined && { 'content-type': typeOf(body) }),
    };
    const { requestDirectly } = await import('../../browser/direct/request.ts');
    return requestDirectly(app, call, {
      url,
      method,
      headers: { ...usual, ...Object.fromEntries(own) },
      body,
      tab,
      trace: traces,
    });
  },
  text: (result) => withTrace(replyText(result), result.trace),
  failed: ({ status }) => status === undefined,
});
