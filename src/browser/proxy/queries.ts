import { after } from '../../core/cursor.ts';
import { grep } from '../../core/grep.ts';
import type { Masker } from '../../core/secrets/redactor.ts';
import type { BodyCopy } from './body-copy.ts';
import { isFailure, type Entry, type ErrorEntry, type HttpEntry } from './traffic-log.ts';

export interface LogFilter {
  types?: Entry['type'][];
  methods?: string[];
  /** Plain text, a regular expression, or a pattern with `*`. */
  urlPattern?: string;
  /** `404` or `5xx`. */
  statusCodes?: string[];
  since?: string;
}

export type ShownRequest = Omit<HttpEntry, 'messages'>;
export type ShownEntry = Exclude<Entry, HttpEntry> | ShownRequest;

export interface ShownMessage {
  headers: Record<string, string>;
  body?: string;
  bytes: number;
}

export interface Digest {
  requests: number;
  /** By `2xx` and the like; `no reply` for those that are waiting or were given up. */
  statuses: Record<string, number>;
  bytes: number;
  medianMs?: number;
  p95Ms?: number;
  /** Each with how often it was seen, the most frequent first. */
  failures: (ShownRequest & { count: number })[];
  errors: ErrorEntry[];
  slowest: ShownRequest[];
}

const SLOWEST_SHOWN = 3;

export function shownRequest(entry: HttpEntry): ShownRequest {
  const { messages: _, ...shown } = entry;
  return shown;
}

export function shownEntry(entry: Entry): ShownEntry {
  return entry.type === 'http' ? shownRequest(entry) : entry;
}

export async function shownMessage(copy: BodyCopy): Promise<ShownMessage> {
  const headers = Object.entries(copy.headers).map(([name, value = '']) => [name, [value].flat().join('\n')] as const);
  return { headers: Object.fromEntries(headers), body: await copy.text(), bytes: copy.size };
}

function asExpression(pattern: string | undefined): string | undefined {
  const isGlob = pattern?.includes('*') && !/\.\*|[\\^$|([]/.test(pattern);
  return isGlob ? pattern?.replace(/[.?+{}]/g, '\\$&').replace(/\*+/g, '.*') : pattern;
}

/** URLs are searched as they would be shown, so that a search cannot spell out a secret. */
export function matching(entries: Entry[], filter: LogFilter, masker: Masker): Entry[] {
  const { types = [], methods = [], statusCodes = [] } = filter;
  const isInRange = after(filter.since);
  const isWanted = (entry: Entry): boolean => {
    if (entry.type !== 'http') return methods.length + statusCodes.length === 0;
    const status = String(entry.status);
    return (
      (methods.length === 0 || methods.some((method) => method.toUpperCase() === entry.method)) &&
      (statusCodes.length === 0 || statusCodes.includes(status) || statusCodes.includes(`${status[0]}xx`))
    );
  };
  const found = entries.filter(
    (entry) => isInRange(entry) && (types.length === 0 || types.includes(entry.type)) && isWanted(entry),
  );
  return grep(found, asExpression(filter.urlPattern), ({ url }) => masker.text(url));
}

/** The latest of each kind, with the counts of its kind added up. */
function tally<Item extends { count: number }>(items: Item[], kindOf: (item: Item) => string): Item[] {
  const kinds = new Map<string, Item>();
  for (const item of items)
    kinds.set(kindOf(item), { ...item, count: item.count + (kinds.get(kindOf(item))?.count ?? 0) });
  return [...kinds.values()].toSorted((a, b) => b.count - a.count);
}

/** An error that came several times stands once, where it came last. */
export function withRepeatsCounted(entries: Entry[]): Entry[] {
  const counted = new Map(errorsAmong(entries).map((error) => [error.id, error]));
  return entries.flatMap((entry): Entry | Entry[] => (entry.type === 'error' ? (counted.get(entry.id) ?? []) : entry));
}

function errorsAmong(entries: Entry[]): ErrorEntry[] {
  const errors = entries.filter((entry) => entry.type === 'error');
  return tally(errors, ({ message, file, line }) => `${message} ${file} ${line}`);
}

export function digestOf(entries: Entry[]): Digest {
  const requests = entries.filter((entry) => entry.type === 'http').map(shownRequest);
  const statuses: Record<string, number> = {};
  for (const { status } of requests) {
    const kind = status ? `${Math.floor(status / 100)}xx` : 'no reply';
    statuses[kind] = (statuses[kind] ?? 0) + 1;
  }
  // How long a socket or a stream stayed open says nothing about speed.
  const timed = requests
    .filter(({ durationMs, status, cancelled }) => durationMs !== undefined && status !== 101 && !cancelled)
    .toSorted((a, b) => (b.durationMs ?? 0) - (a.durationMs ?? 0));
  const failed = requests.filter(isFailure).map((request) => ({ ...request, count: 1 }));
  return {
    requests: requests.length,
    statuses,
    bytes: requests.reduce((sum, { bytes }) => sum + bytes, 0),
    medianMs: timed[Math.floor(timed.length / 2)]?.durationMs,
    p95Ms: timed[Math.floor(timed.length / 20)]?.durationMs,
    failures: tally(failed, ({ method, url, status }) => `${method} ${url.replace(/\?.*/s, '')} ${status}`),
    errors: errorsAmong(entries),
    slowest: timed.slice(0, SLOWEST_SHOWN),
  };
}
