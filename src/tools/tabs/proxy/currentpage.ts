import { z } from 'zod';
import type { PageSession } from '../../../browser/proxy/page-sessions.ts';
import { Proxies } from '../../../browser/proxy/proxies.ts';
import { digestOf, shownRequest } from '../../../browser/proxy/queries.ts';
import { isFailure } from '../../../browser/proxy/traffic-log.ts';
import { ToolError } from '../../../core/errors.ts';
import { clip, counted, duration, indent, lines } from '../../../core/text.ts';
import { count, word } from '../../../toolkit/arguments.ts';
import { defineTool } from '../../../toolkit/tool.ts';
import { findingsText, requestText, timingsText } from './entry-text.ts';
import { proxyId } from './proxy.ts';

function overviewOf(session: PageSession, openIds: string[]) {
  const { id, url, title, time, document, obstacle, resources, resourceCount, errorCount, timings } = session;
  const counts = { resourceCount, failedCount: resources.filter(isFailure).length, errorCount };
  const state = { open: openIds.includes(id), instrumented: obstacle === undefined, obstacle };
  return {
    sessionId: id,
    url,
    title,
    status: document?.status,
    ageMs: Date.now() - time,
    ...state,
    ...counts,
    timings,
  };
}

function overviewText(page: ReturnType<typeof overviewOf>): string {
  const { sessionId, url, status, title, ageMs, open, obstacle, resourceCount, failedCount, errorCount, timings } =
    page;
  const name = [sessionId, clip(url, 100), status, title && JSON.stringify(clip(title, 60))].filter(Boolean).join(' ');
  const resources = counted(resourceCount, 'resource') + (failedCount > 0 ? ` (${failedCount} failed)` : '');
  // A page that never ran our script has not been seen to be free of errors.
  const hasReported = open || timings !== undefined || errorCount > 0;
  const errors = hasReported ? counted(errorCount, 'error') : 'no report from the page';
  return `${name}, ${duration(ageMs)} ago${open ? ', open' : ''}: ${resources}, ${obstacle ? `not instrumented: ${obstacle}` : errors}`;
}

export const currentpage = defineTool({
  name: 'currentpage',
  effect: 'read',
  description: 'The last 100 page loads through a proxy; get gives one with its resources, errors and timings.',
  keywords: 'sessions visits load performance',
  input: {
    proxyId,
    action: z.enum(['list', 'get', 'clear']).optional().describe('Default: get with a sessionId, else list'),
    sessionId: word.optional().describe('Default: the page used last'),
    limit: count(20, 500),
  },
  async run({ proxyId: name, sessionId, action = sessionId === undefined ? 'list' : 'get', limit }, app) {
    const { id, sessions, gateway, observer, origin } = app.use(Proxies).get(name);
    await observer.mapped();
    const all = sessions.all().toReversed();
    const about = { proxyId: id, proxyUrl: origin, total: all.length };
    if (action === 'clear') {
      sessions.clear();
      return { ...about, action };
    }
    const openIds = gateway.pages().map(({ pageId }) => pageId);
    if (action === 'list')
      return { ...about, action, sessions: all.slice(0, limit).map((each) => overviewOf(each, openIds)) };
    const session =
      sessionId === undefined ? (sessions.get(openIds[0] ?? '') ?? sessions.latest ?? all[0]) : sessions.get(sessionId);
    if (!session && sessionId === undefined)
      throw new ToolError(`No page has loaded yet. Open ${origin} in a browser.`);
    if (!session)
      throw new ToolError(`No page session "${sessionId}" is kept. Without sessionId, currentpage lists them.`);
    const { errors, failures, slowest } = digestOf([...session.resources, ...session.errors]);
    const resources = session.resources.slice(-limit).map(shownRequest);
    return { ...about, action, ...overviewOf(session, openIds), errors, failures, slowest, resources };
  },
  text(data) {
    if (data.action === 'clear') return `Cleared ${counted(data.total, 'page session')} of ${data.proxyId}.`;
    if (data.action === 'list') {
      const omitted = data.total - data.sessions.length;
      return lines(
        data.total > 0
          ? data.sessions.map(overviewText)
          : `No page has loaded yet. Open ${data.proxyUrl} in a browser.`,
        omitted > 0 && `[${counted(omitted, 'earlier page')}: raise limit]`,
      );
    }
    const { resources, resourceCount, timings } = data;
    const isWhole = resources.length === resourceCount;
    return lines(
      overviewText(data),
      timings && timingsText(timings),
      findingsText({ ...data, slowest: isWhole ? [] : data.slowest }),
      resources.length > 0 &&
        (isWhole ? 'resources:' : `the last ${resources.length} resources (raise limit for more):`),
      indent(lines(resources.map((resource) => requestText(resource)))),
    );
  },
});
