import type { Digest, ShownEntry, ShownRequest } from '../../../browser/proxy/queries.ts';
import type { ErrorEntry } from '../../../browser/proxy/traffic-log.ts';
import { diagnosticText } from '../../../core/diagnostic.ts';
import { clip, counted, lines, times } from '../../../core/text.ts';
import type { Timings } from '../../../protocol/reports.ts';

const KINDS_SHOWN = 8;
const TIMING_NAMES: [keyof Timings, string][] = [
  ['ttfbMs', 'first byte'],
  ['firstContentfulPaintMs', 'FCP'],
  ['largestContentfulPaintMs', 'LCP'],
  ['domContentLoadedMs', 'DOM ready'],
  ['loadMs', 'load'],
];

export function sizeText(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 1024 ** 2 ? `${Math.round(bytes / 1024)} KiB` : `${(bytes / 1024 ** 2).toFixed(1)} MiB`;
}

export function requestText(request: ShownRequest & { count?: number }, urlLength = 120): string {
  const { id, method, url, status, failure, cancelled, durationMs, count = 1 } = request;
  const time = durationMs === undefined ? 'open' : `${durationMs} ms`;
  const parts = [
    `#${id}`,
    method,
    clip(url, urlLength),
    status,
    failure && `(${failure})`,
    cancelled && 'cancelled',
    time,
  ];
  return parts.filter(Boolean).join(' ') + times(count);
}

function errorText(error: ErrorEntry): string {
  const message = `error on ${clip(error.url, 80)}: ${error.message}${times(error.count)}`;
  return diagnosticText({ ...error, message, source: 'browser', severity: 'error' });
}

export function timingsText(timings: Timings): string {
  const known = TIMING_NAMES.filter(([key]) => timings[key] !== undefined);
  return known.map(([key, name]) => `${name} ${Math.round(timings[key] ?? 0)} ms`).join(', ');
}

export function entryText(entry: ShownEntry): string {
  if (entry.type === 'http') return requestText(entry);
  return entry.type === 'error' ? errorText(entry) : `timing of ${clip(entry.url, 80)}: ${timingsText(entry)}`;
}

/** `12 requests (10 2xx, 2 5xx), 40 KiB, median 3 ms, p95 80 ms` */
export function trafficText({ requests, statuses, bytes, medianMs, p95Ms }: Digest): string {
  if (requests === 0) return 'no requests';
  const kinds = Object.keys(statuses)
    .toSorted()
    .map((kind) => `${kind} ×${statuses[kind]}`);
  const speed = medianMs === undefined ? '' : `, median ${medianMs} ms, p95 ${p95Ms} ms`;
  return `${counted(requests, 'request')} (${kinds.join(', ')}), ${sizeText(bytes)}${speed}`;
}

/** What went wrong, and what was slow. */
export function findingsText({ errors, failures, slowest }: Pick<Digest, 'errors' | 'failures' | 'slowest'>): string {
  const unshown = Math.max(0, errors.length - KINDS_SHOWN) + Math.max(0, failures.length - KINDS_SHOWN);
  return lines(
    errors.slice(0, KINDS_SHOWN).map(errorText),
    failures.slice(0, KINDS_SHOWN).map((request) => `failed ${requestText(request)}`),
    unshown > 0 && `[${unshown} more: proxylog with types or statusCodes lists them]`,
    slowest.length > 0 && `slowest: ${slowest.map((request) => requestText(request, 60)).join('; ')}`,
  );
}
