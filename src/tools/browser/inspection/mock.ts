import { z } from 'zod';
import { TabMocks } from '../../../browser/inspection/mocks.ts';
import { Tabs } from '../../../browser/tabs.ts';
import { ToolError } from '../../../core/errors.ts';
import { counted, lines, oneLine } from '../../../core/text.ts';
import { replyOf, type Mock } from '../../../protocol/mocks.ts';
import { flag, word } from '../../../toolkit/arguments.ts';
import { defineTool } from '../../../toolkit/tool.ts';
import { tabScope } from '../shared.ts';

const LONGEST_BODY = 5_000_000;

/** Text, or a JSON value given as it is. */
export const textOrJson = z
  .union([z.string(), z.array(z.unknown()), z.record(z.string(), z.unknown())])
  .transform((given) => (typeof given === 'string' ? given : JSON.stringify(given)))
  .refine((text) => text.length <= LONGEST_BODY, `at most ${LONGEST_BODY} characters`);

function mockText(mock: Mock): string {
  const reply = replyOf(mock);
  const outcome = mock.abort ? 'fails' : reply ? `${reply.status} ${oneLine(reply.body, 60)}`.trim() : 'the real reply';
  return `${mock.method ? `${mock.method} ` : ''}${mock.urlPattern}: ${outcome}${mock.delayMs ? ` after ${mock.delayMs} ms` : ''}`;
}

export const browserMock = defineTool({
  name: 'browser_mock',
  effect: 'execute',
  description: "Fake, delay or fail the tab's requests from now on. clear removes the mock of urlPattern, or all.",
  keywords: 'simulate outage down stub intercept route network offline slow error response api',
  input: {
    urlPattern: word.optional().describe('Part of the URL, or a pattern with *'),
    method: z
      .string()
      .regex(/^[a-z]{3,10}$/i, 'an HTTP method, such as POST')
      .optional(),
    status: z.int().min(200).max(599).optional(),
    body: textOrJson.optional(),
    contentType: z
      .string()
      .regex(/^[ -~]{1,200}$/, 'a media type, such as text/csv')
      .optional(),
    delayMs: z.int().min(0).max(600_000).optional(),
    abort: flag,
    clear: flag,
    ...tabScope,
  },
  async run({ tab: name, clear, urlPattern, method, status, body, contentType, delayMs, abort }, app, call) {
    const tabs = app.use(Tabs);
    if (clear) {
      const tab = tabs.get(name, call.caller);
      return { tab: tab.name, ...(await TabMocks.of(tab).clear(urlPattern, call)) };
    }
    const answers = status !== undefined || body !== undefined;
    if (urlPattern === undefined || !(answers || abort || delayMs)) {
      throw new ToolError('browser_mock needs urlPattern with status, body, delayMs or abort; or clear: true.');
    }
    if (answers && abort) throw new ToolError('An aborted request gets no reply. Give abort, or status and body.');
    const tab = tabs.getOrAdd(name, call.caller);
    const mock = { urlPattern, method: method?.toUpperCase(), status, body, contentType, delayMs, abort };
    return { tab: tab.name, ...(await TabMocks.of(tab).add(mock, call)) };
  },
  text: ({ tab, mocks, inPage }) =>
    lines(
      `${mocks.length > 0 ? counted(mocks.length, 'mock') : 'No mocks'} in tab "${tab}"`,
      mocks.map(mockText),
      inPage &&
        mocks.length > 0 &&
        "In a user's tab only fetch and XHR are mocked, and not those sent while a page loads.",
    ),
});
