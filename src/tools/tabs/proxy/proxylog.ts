import { z } from 'zod';
import { Proxies } from '../../../browser/proxy/proxies.ts';
import {
  digestOf,
  matching,
  shownEntry,
  shownMessage,
  shownRequest,
  withRepeatsCounted,
  type ShownMessage,
} from '../../../browser/proxy/queries.ts';
import { LOG_CAPACITY, type Entry } from '../../../browser/proxy/traffic-log.ts';
import { currentCursor } from '../../../core/cursor.ts';
import { ToolError } from '../../../core/errors.ts';
import { counted, lines } from '../../../core/text.ts';
import { count, since, word } from '../../../toolkit/arguments.ts';
import { defineTool } from '../../../toolkit/tool.ts';
import { messageText } from '../../browser/logs.ts';
import { entryText, findingsText, requestText, sizeText, trafficText } from './entry-text.ts';
import { proxyId } from './proxy.ts';

const statusCode = z.coerce.string().regex(/^[1-5](?:\d\d|xx)$/, 'expected 404 or 5xx');

async function detailOf(entries: Entry[], id: number) {
  const entry = entries.find((candidate) => candidate.id === id);
  if (entry?.type !== 'http' || !entry.messages)
    throw new ToolError(`No request #${id} is kept. Without id, proxylog lists them.`);
  const { request, response } = entry.messages;
  return {
    entry: shownRequest(entry),
    request: await shownMessage(request),
    response: response && (await shownMessage(response)),
  };
}

function sideText(title: string, { headers, body, bytes }: ShownMessage): string {
  return messageText(bytes > 0 ? `${title}, ${sizeText(bytes)}` : title, headers, body);
}

export const proxylog = defineTool({
  name: 'proxylog',
  effect: 'read',
  description:
    "A proxy's last 1,000 entries: HTTP requests, page errors at source lines, and timings. id gives headers and bodies.",
  keywords: 'traffic network history api calls performance',
  input: {
    proxyId,
    action: z.enum(['query', 'summary', 'stats', 'clear']).default('query'),
    types: z
      .array(z.enum(['http', 'error', 'performance']))
      .max(10)
      .optional(),
    methods: z.array(word).max(20).optional(),
    urlPattern: word.optional().describe('Text, a pattern with *, or a regular expression'),
    statusCodes: z.array(statusCode).max(100).optional().describe('404, 5xx'),
    since,
    limit: count(40, LOG_CAPACITY),
    id: z.int().min(1).optional().describe('One request in full'),
  },
  async run({ proxyId: name, action, limit, id, ...filter }, app) {
    const proxy = app.use(Proxies).get(name);
    await proxy.observer.mapped();
    const all = proxy.log.entries();
    const about = {
      proxyId: proxy.id,
      kept: all.length,
      dropped: proxy.log.total - all.length,
      cursor: currentCursor(),
    };
    if (action === 'clear') {
      proxy.log.clear();
      return { ...about, action };
    }
    if (id !== undefined) return { ...about, action: 'detail' as const, ...(await detailOf(all, id)) };
    const found = matching(all, filter, app.redactor.masker());
    if (action === 'query') {
      const distinct = withRepeatsCounted(found);
      return { ...about, action, matched: distinct.length, entries: distinct.slice(-limit).map(shownEntry) };
    }
    const types = { http: 0, error: 0, performance: 0 };
    for (const { type } of found) types[type] += 1;
    return { ...about, action, types, ...digestOf(found) };
  },
  text(data) {
    if (data.action === 'clear') return `Cleared ${counted(data.kept, 'entry', 'entries')} of ${data.proxyId}.`;
    if (data.action === 'detail') {
      const { entry, request, response } = data;
      return lines(requestText(entry, 1000), sideText('request', request), response && sideText('response', response));
    }
    const dropped = data.dropped > 0 ? `${counted(data.dropped, 'older entry', 'older entries')} dropped; ` : '';
    const footer = `${dropped}cursor ${data.cursor}`;
    if (data.action === 'query') {
      const { entries, matched, kept } = data;
      const omitted = matched - entries.length;
      return lines(
        omitted > 0 && `[${counted(omitted, 'earlier entry', 'earlier entries')}: filter, or raise limit]`,
        entries.length > 0 ? entries.map(entryText) : `No matching entries among ${kept}.`,
        footer,
      );
    }
    const pages = `${counted(data.types.error, 'page error')}, ${counted(data.types.performance, 'timed page load')}`;
    return lines(
      `${data.proxyId}: ${trafficText(data)}; ${pages}`,
      data.action === 'summary' ? findingsText(data) : `holds ${data.kept} of at most ${LOG_CAPACITY} entries`,
      footer,
    );
  },
});
