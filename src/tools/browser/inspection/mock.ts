import { z } from 'zod';
import { mockOnServers, TabMocks, withMock, withoutMocks } from '../../../browser/inspection/mocks.ts';
import { Tabs } from '../../../browser/tabs.ts';
import { ToolError } from '../../../core/errors.ts';
import { counted, lines, listed, oneLine } from '../../../core/text.ts';
import { replyOf, type Mock } from '../../../protocol/mocks.ts';
import { Probes } from '../../../servers/probes/probes.ts';
import { flag, word } from '../../../toolkit/arguments.ts';
import { defineTool } from '../../../toolkit/tool.ts';
import { httpMethod, tabScope, textOrJson } from '../shared.ts';

function mockText(mock: Mock): string {
  const reply = replyOf(mock);
  const outcome = mock.abort ? 'fails' : reply ? `${reply.status} ${oneLine(reply.body, 60)}`.trim() : 'the real reply';
  return `${mock.method ? `${mock.method} ` : ''}${mock.urlPattern}: ${outcome}${mock.delayMs ? ` after ${mock.delayMs} ms` : ''}`;
}

export const browserMock = defineTool({
  name: 'browser_mock',
  effect: 'execute',
  description:
    "Fake, delay or fail the tab's requests, or a server's own calls, from now on. clear removes the mock of urlPattern, or all.",
  keywords:
    'third party stripe payment simulate outage down stub intercept route network offline slow error response api',
  input: {
    urlPattern: word.optional().describe('Part of the URL, or a pattern with *'),
    method: httpMethod.optional(),
    status: z.int().min(200).max(599).optional(),
    body: textOrJson.optional(),
    contentType: z
      .string()
      .regex(/^[ -~]{1,200}$/, 'a media type, such as text/csv')
      .optional(),
    delayMs: z.int().min(0).max(600_000).optional(),
    abort: flag,
    clear: flag,
    side: z.enum(['page', 'server']).optional().describe("server: the dev server's own outgoing calls"),
    ...tabScope,
  },
  async run({ tab: name, side, clear, urlPattern, method, status, body, contentType, delayMs, abort }, app, call) {
    const answers = status !== undefined || body !== undefined;
    const isWhole = urlPattern !== undefined && (answers || abort || delayMs);
    if (!clear && !isWhole)
      throw new ToolError('browser_mock needs urlPattern with status, body, delayMs or abort; or clear: true.');
    if (!clear && answers && abort)
      throw new ToolError('An aborted request gets no reply. Give abort, or status and body.');
    const mock = {
      urlPattern: urlPattern ?? '',
      method: method?.toUpperCase(),
      status,
      body,
      contentType,
      delayMs,
      abort,
    };
    const change = (mocks: Mock[]): Mock[] => (clear ? withoutMocks(mocks, urlPattern) : withMock(mocks, mock));
    if (side === 'server') return { tab: undefined, inPage: false, ...(await mockOnServers(app, change)) };
    const tabs = app.use(Tabs);
    const tab = clear ? tabs.get(name, call.caller) : tabs.getOrAdd(name, call.caller);
    const onServers = app.use(Probes).orders.mocks.length;
    return { tab: tab.name, services: undefined, onServers, ...(await TabMocks.of(tab).change(change, call)) };
  },
  text: ({ tab, services, mocks, inPage, ...rest }) =>
    lines(
      `${mocks.length > 0 ? counted(mocks.length, 'mock') : 'No mocks'} ${services ? `for the calls of ${listed(services) || 'the servers'}` : `in tab "${tab}"`}`,
      mocks.map(mockText),
      inPage &&
        mocks.length > 0 &&
        "In a user's tab only fetch and XHR are mocked, and not those sent while a page loads.",
      'onServers' in rest && rest.onServers > 0 && `and ${rest.onServers} with side: "server"`,
    ),
});
