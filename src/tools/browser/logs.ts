import { z } from 'zod';
import { readConsole, type ConsoleLine } from '../../browser/console.ts';
import { hasFailed, type LoggedRequest } from '../../browser/page-log.ts';
import { serverSideOf } from '../../browser/server-side.ts';
import { Tabs } from '../../browser/tabs.ts';
import { shortUrl } from '../../browser/urls.ts';
import { variedFirst } from '../../core/crowded.ts';
import { after, currentCursor } from '../../core/cursor.ts';
import { diagnosticText, placeText } from '../../core/diagnostic.ts';
import { ToolError } from '../../core/errors.ts';
import { clip, counted, duration, indent, lines, times } from '../../core/text.ts';
import { shapeOf } from '../../protocol/runtime.ts';
import { since, word } from '../../toolkit/arguments.ts';
import { defineTool } from '../../toolkit/tool.ts';
import { lateText } from './effects-text.ts';
import { serverText } from './server-text.ts';
import { TAB_SCOPE, tabScope } from './shared.ts';
import { shownMessages, streamText } from './stream-text.ts';

const REQUESTS_SHOWN = 40;
const BODY_SHOWN = 3500;
/** Headers that every browser sends, and that never explain a fault. */
const ROUTINE_HEADER = /^(?::|sec-|user-agent$|accept-(?:encoding|language)$|connection$|keep-alive$|date$|host$)/i;

const LEVEL_SYNONYMS: Record<string, string> = { warning: 'warn', all: 'debug' };
const level = z.union([
  z.enum(['error', 'warn', 'info', 'log', 'debug']),
  z
    .string()
    .transform((given) => LEVEL_SYNONYMS[given] ?? given)
    .pipe(z.enum(['warn', 'debug'])),
]);

function consoleLineText({ level: severity, count, ...rest }: ConsoleLine): string {
  const message = `${severity}: ${rest.message}${times(count)}`;
  if (severity === 'error') return diagnosticText({ ...rest, message, source: 'browser', severity });
  return [message, placeText(rest)].filter(Boolean).join(' at ');
}

export const browserGetConsoleLogs = defineTool({
  name: 'browser_get_console_logs',
  effect: 'read',
  listed: true,
  description: 'Console messages and failed requests since navigation, at source lines.',
  keywords: 'devtools warnings javascript',
  input: { level: level.default('log').describe('Lowest level'), grep: word.optional(), since, ...tabScope },
  unlistedInput: TAB_SCOPE,
  aliases: { console_messages: {} },
  async run({ tab: name, ...filter }, app, call) {
    const tab = app.use(Tabs).get(name, call.caller);
    const found = await tab.look(call, () => readConsole(tab, filter));
    return { ...found, dropped: tab.log.dropped, cursor: currentCursor() };
  },
  text: (data) =>
    lines(
      // Late errors and failures are in the list itself.
      lateText({
        late: { ...data.late, errors: data.late.errors.filter(({ service }) => service), failedRequests: [] },
      }),
      data.messages.length > 0 ? data.messages.map(consoleLineText) : 'No matching messages.',
      data.omitted > 0 && `[${counted(data.omitted, 'more message')}: narrow with level or grep]`,
      data.dropped > 0 && `[a flood: ${counted(data.dropped, 'message')} counted and not kept]`,
      `cursor ${data.cursor}`,
    ),
});

function hasStatus(request: LoggedRequest, wanted: string | undefined): boolean {
  if (wanted === undefined) return true;
  return wanted === 'failed'
    ? hasFailed(request)
    : new RegExp(`^${wanted.replaceAll('x', '.')}$`).test(String(request.status));
}

/** The latest, and among them failures however old. */
function worthShowing(requests: LoggedRequest[]): LoggedRequest[] {
  const newestFirst = requests.toReversed();
  const failures = variedFirst(newestFirst.filter(hasFailed), ({ url }) => shapeOf(url)).slice(0, REQUESTS_SHOWN / 2);
  const shown = [...new Set([...failures, ...newestFirst])].slice(0, REQUESTS_SHOWN);
  return requests.filter((request) => shown.includes(request));
}

type Summary = Pick<LoggedRequest, 'id' | 'method' | 'url' | 'status' | 'failure' | 'durationMs'>;

function requestLine(
  { id, method, url, status, failure, durationMs }: Summary,
  pageUrl: string,
  length?: number,
): string {
  const time = durationMs === undefined ? 'open' : duration(durationMs);
  return [id, method, shortUrl(url, pageUrl, length), status, failure, time].filter(Boolean).join(' ');
}

export function messageText(title: string, headers: Record<string, string>, body: string | undefined): string {
  const shown = Object.entries(headers).filter(([name]) => !ROUTINE_HEADER.test(name));
  const headerLines = shown.flatMap(([name, values]) =>
    values.split('\n').map((value) => `${name}: ${clip(value, 300)}`),
  );
  return lines(title, indent(lines(headerLines)), body && clip(body, BODY_SHOWN));
}

export const browserNetwork = defineTool({
  name: 'browser_network',
  effect: 'read',
  listed: true,
  description: "Requests, without static assets. id gives headers, bodies and the server's side.",
  keywords: 'api calls fetch xhr http response payload traffic',
  input: {
    urlContains: word.optional(),
    status: z
      .string()
      .regex(/^(?:[1-5][\dx]{2}|failed)$/, 'expected 404, 5xx or failed')
      .optional()
      .describe('404, 5xx or failed'),
    since,
    id: word.optional(),
    ...tabScope,
  },
  unlistedInput: TAB_SCOPE,
  aliases: { network_calls: {} },
  run({ tab: name, id, urlContains = '', status, since: from }, app, call) {
    const tab = app.use(Tabs).get(name, call.caller);
    const isInRange = after(from);
    return tab.lookAtLog(call, async () => {
      const all = tab.log.requests();
      const chosen = all.find((request) => request.id === id);
      if (id !== undefined && !chosen)
        throw new ToolError(`No request "${id}" is kept. Without id, browser_network lists them.`);
      const matching = all.filter(
        (request) => isInRange(request) && request.url.includes(urlContains) && hasStatus(request, status),
      );
      const requests = (chosen ? [chosen] : worthShowing(matching)).map(
        ({ id: own, method, url, status: code, failure, durationMs }): Summary => ({
          id: own,
          method,
          url,
          status: code,
          failure,
          durationMs,
        }),
      );
      const request = chosen && {
        ...chosen,
        stack: undefined,
        messages: await shownMessages(app, chosen.messages),
        server: await serverSideOf(app, chosen),
        sentFrom: placeText(await tab.effects.trace(chosen.stack)),
      };
      const omitted = chosen ? 0 : matching.length - requests.length;
      return { requests, request, omitted, dropped: { ...tab.log.droppedRequests }, cursor: currentCursor() };
    });
  },
  text({ requests, request, omitted, dropped, cursor, url, late }) {
    if (request) {
      return lines(
        lateText({ late }),
        requestLine(request, url, 1000) + (request.sentFrom && `, sent from ${request.sentFrom}`),
        serverText(request.server),
        streamText(request.messages),
        messageText('request', request.requestHeaders, request.requestBody),
        messageText('response', request.responseHeaders, request.responseBody),
      );
    }
    return lines(
      lateText({ late }),
      omitted > 0 && `[${counted(omitted, 'earlier request')}: narrow with urlContains or status]`,
      requests.length > 0 ? requests.map((each) => requestLine(each, url)) : 'No matching requests.',
      dropped.others > 0 && `[${counted(dropped.others, 'older request')} that did not fail: counted and not kept]`,
      dropped.failed > 0 && `[${counted(dropped.failed, 'failed request')}: counted and not kept]`,
      `cursor ${cursor}`,
    );
  },
});
