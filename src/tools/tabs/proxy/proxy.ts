import { z } from 'zod';
import { Proxies } from '../../../browser/proxy/proxies.ts';
import type { ReverseProxy } from '../../../browser/proxy/proxy.ts';
import { ToolError } from '../../../core/errors.ts';
import { clip, counted, duration, lines } from '../../../core/text.ts';
import { word } from '../../../toolkit/arguments.ts';
import { defineTool } from '../../../toolkit/tool.ts';

export const proxyId = z
  .string()
  .regex(/^[\w.-]{1,64}$/, 'expected letters, digits, dots and dashes')
  .optional()
  .describe('Needed only while several run');

async function statusOf(proxy: ReverseProxy) {
  const { id, origin, upstream, listener, log, gateway, startedAt } = proxy;
  const { state, port, restarts, lastCrash } = listener;
  const [uptimeMs, outage] = [Date.now() - startedAt, await proxy.outage()];
  const about = { proxyId: id, url: origin, targetUrl: upstream.url.origin, port, state, restarts, lastCrash };
  return { ...about, uptimeMs, outage, logged: log.total, openPages: gateway.pages().length };
}

type Status = Awaited<ReturnType<typeof statusOf>>;

function outageText({ outage, targetUrl }: Status): string | undefined {
  return outage && `${targetUrl} is not answering: ${outage}. The proxy gives 502 until it does.`;
}

function statusText(status: Status): string {
  const { state, url, targetUrl, uptimeMs, logged, openPages, restarts, lastCrash } = status;
  const use = `${counted(logged, 'log entry', 'log entries')}, ${counted(openPages, 'page')} open`;
  return lines(
    `${status.proxyId} ${state} at ${url} for ${targetUrl}, started ${duration(uptimeMs)} ago: ${use}`,
    lastCrash && `restarted ${counted(restarts, 'time')}; last crash: ${lastCrash}`,
    state === 'failed' && 'It crashed too often within a minute. Start it again.',
    outageText(status),
  );
}

export const proxy = defineTool({
  name: 'proxy',
  effect: 'execute',
  description:
    "A reverse proxy for any app: logs its traffic and page errors, and makes it claimable in the user's browser. exec runs JavaScript in its open page.",
  keywords: 'intercept record http requests inject instrument',
  input: {
    action: z.enum(['start', 'stop', 'status', 'list', 'exec']),
    targetUrl: word.optional().describe('start. Default: the dev server'),
    port: z.int().min(0).max(65_535).optional().describe('start. Default: a free one'),
    proxyId,
    code: z.string().min(1).max(100_000).optional().describe('exec. Helpers are on window.__webdev'),
    sessionId: word.optional().describe('exec: a page of currentpage. Default: the one used last'),
  },
  async run({ action, code, sessionId, ...request }, app, call) {
    const proxies = app.use(Proxies);
    if (action === 'list') return { action, proxies: await Promise.all(proxies.all().map(statusOf)) };
    if (action === 'start') {
      const { proxy: started, ...start } = await proxies.start(request, call);
      return { action, ...(await statusOf(started)), ...start };
    }
    const chosen = proxies.get(request.proxyId);
    if (action === 'status') return { action, ...(await statusOf(chosen)) };
    if (action === 'stop') {
      await proxies.stop(chosen);
      return { action, proxyId: chosen.id, url: chosen.origin };
    }
    if (code === undefined) throw new ToolError('exec needs code: an expression, statements or a function.');
    const { text: result, pageId, url: pageUrl, ...outcome } = await chosen.gateway.exec(code, call, sessionId);
    return { action, proxyId: chosen.id, url: chosen.origin, sessionId: pageId, pageUrl, result, ...outcome };
  },
  text(data) {
    switch (data.action) {
      case 'list':
        return lines(data.proxies.map(statusText)) || 'No proxy is running.';
      case 'status':
        return statusText(data);
      case 'stop':
        return `Stopped ${data.proxyId}; ${data.url} is closed.`;
      case 'start':
        return lines(
          `${data.proxyId} ${data.wasRunning ? 'was already' : 'is'} running at ${data.url} for ${data.targetUrl}`,
          outageText(data),
          data.warning,
          !data.wasRunning &&
            'Open that URL in any browser; then proxylog, currentpage, get_errors and claim_tab see it.',
        );
      case 'exec':
        return lines(
          data.thrown ? `The code threw: ${data.result}` : data.result,
          data.omitted && `[cut: ${data.omitted}]`,
          `in ${data.sessionId} at ${clip(data.pageUrl, 120)}`,
        );
    }
  },
  failed: (data) => data.action === 'exec' && data.thrown === true,
});
