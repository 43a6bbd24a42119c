// An app that has drawn nothing yet is told from a blank page by what it still waits for.
import { LAST_TIMER_MS } from '../../protocol/runtime.ts';
import { loadTiming } from '../load-timing.ts';
import { now, within } from '../natives.ts';
import { outline } from './outline.ts';
import { linesOf } from './print.ts';
import { pageRoot } from './tree.ts';

/** For what cannot be seen from here: a database that opens, a worker, a socket, a module that compiles. */
const QUIET_MS = 1500;
const LONGEST_WAIT_MS = 5000;
const POLL_MS = 30;
const MOST_AWAITED = 200;
const TIMER = 'a timer';
const UNSEEN = 'the app to start';

const awaited = new Set<{ label: string }>();
let lastEnded = 0;
let hasFailed = false;
let hasDrawn = false;
let patienceMs = LONGEST_WAIT_MS;

export function watchStart(): void {
  const fail = (event: Event): void => {
    hasFailed ||= event.target === window || (event.target as Element).localName === 'script';
  };
  for (const type of ['error', 'unhandledrejection']) addEventListener(type, fail, { capture: true });
}

/** Notes a request by its label, or a timer by its delay, until the function that it gives is called. */
export function awaitAtStart(work: string | number): (() => void) | undefined {
  const isTimer = typeof work === 'number';
  if (hasDrawn || awaited.size >= MOST_AWAITED || (isTimer && now() + work > LAST_TIMER_MS)) return undefined;
  const entry = { label: isTimer ? TIMER : work };
  awaited.add(entry);
  return () => {
    if (awaited.delete(entry)) lastEnded = now();
  };
}

/** What a page that has yet to show anything is waiting for. `loading` is a script that only the driver sees. */
export function startAwaits(loading?: string): string | undefined {
  hasDrawn ||= linesOf(outline(pageRoot(), { budget: 1, options: 0 })).length > 0;
  // The browser's own page for a load that failed is no app.
  if (hasDrawn || location.protocol === 'chrome-error:') return undefined;
  const labels = [...awaited].map(({ label }) => label);
  const request = loading ?? labels.find((label) => label !== TIMER);
  const loadedAt = loadTiming()?.domContentLoadedEventEnd;
  if (request ?? loadedAt === 0) return request ?? 'the document to load';
  if (hasFailed || document.scripts.length === 0) return undefined;
  return labels[0] ?? (now() - Math.max(lastEnded, loadedAt ?? 0) < QUIET_MS ? UNSEEN : undefined);
}

/** Waits for the app's first drawing. True if that came meanwhile; otherwise what the app still waits for, if anything. */
export async function firstDrawing(limitMs: number): Promise<true | string | undefined> {
  if (parent !== window || !startAwaits()) return undefined;
  const began = now();
  while (now() - began < Math.min(limitMs, patienceMs) && startAwaits()) await within(POLL_MS, () => undefined);
  patienceMs -= now() - began;
  return startAwaits() ?? (hasDrawn || undefined);
}
