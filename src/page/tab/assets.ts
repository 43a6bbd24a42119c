import { withoutFragment } from '../../protocol/addresses.ts';
import type { RequestEvent } from '../../protocol/events.ts';
import { loadTiming } from '../load-timing.ts';
import { epochTime } from '../natives.ts';
import { randomId, whenAtRest, type TabHost } from './host.ts';

const KINDS: [RegExp, RequestEvent['resource']][] = [
  [/\.(?:woff2?|[ot]tf)(?:\?|$)/, 'font'],
  [/^script |\.[cm]?[jt]sx?(?:\?|$)/, 'script'],
  [/\.css(?:\?|$)/, 'stylesheet'],
  [/^(?:img|image|css) /, 'image'],
  [/^iframe /, 'other'],
];

function requestOf(url: string, resource: RequestEvent['resource'], entry?: PerformanceResourceTiming): RequestEvent {
  return {
    type: 'request',
    time: entry ? Math.round(performance.timeOrigin + entry.startTime) : epochTime(),
    id: randomId(),
    method: 'GET',
    url,
    resource,
    // Safari gives no status, and no browser gives one for another origin without CORS.
    status: entry?.responseStatus || undefined,
    durationMs: entry && Math.round(Math.max(entry.responseEnd, entry.responseStart) - entry.startTime),
    requestHeaders: {},
    responseHeaders: {},
  };
}

function kindOf(initiator: string, url: string): RequestEvent['resource'] {
  return KINDS.find(([pattern]) => pattern.test(`${initiator} ${url}`))?.[1] ?? 'other';
}

/** The request that brought this document. `posted` is where the document before it sent a form. */
export function documentRequest(posted: string | undefined): RequestEvent {
  const entry = loadTiming();
  const url = withoutFragment(entry?.name ?? location.href);
  const isPost = posted !== undefined && withoutFragment(posted) === url && entry?.redirectCount === 0;
  return { ...requestOf(url, 'document', entry), method: isPost ? 'POST' : 'GET' };
}

/** Reports the scripts, styles, images and fonts that fail. */
export function watchAssets(host: TabHost): void {
  const answered = new Set<string>();
  function review(entries: PerformanceEntryList): void {
    for (const entry of entries as PerformanceResourceTiming[]) {
      const { initiatorType, name, responseStatus } = entry;
      if (!responseStatus || /^(?:fetch|xmlhttprequest)$/.test(initiatorType)) continue;
      if (answered.size > 2000) answered.clear();
      answered.add(name);
      if (responseStatus >= 400) host.report([requestOf(name, kindOf(initiatorType, name), entry)]);
    }
  }
  const observer = new PerformanceObserver((list) => review(list.getEntries()));
  observer.observe({ type: 'resource', buffered: true });
  whenAtRest(host, () => review(observer.takeRecords()));

  function onError({ target }: Event): void {
    if (!(target instanceof Element)) return;
    const { currentSrc, src, href } = target as Partial<HTMLImageElement & HTMLLinkElement>;
    const url = currentSrc || src || href;
    review(observer.takeRecords());
    if (typeof url !== 'string' || !url.startsWith('http') || answered.has(url) || host.isLeaving) return;
    host.report([{ ...requestOf(url, kindOf(target.localName, url)), failure: 'failed to load' }]);
  }
  addEventListener('error', onError, true);
}
