// Waiting for a frame is much of what a fill or a plain load costs. It tells nothing if no code is due in it and nothing has moved.
import { startAwaits } from '../dom/starting.ts';
import { queryAll } from '../dom/tree.ts';
import { requestFrame, within } from '../natives.ts';
import type { Activity } from './activity.ts';
import { afterQueuedTasks } from './queued-tasks.ts';

/** On a larger page, making sure would take longer than the frame. */
const SMALL_PAGE = 1000;
/** A fill's answer waits for as long, and would be lost with a document that the fill has begun to leave. */
const MOMENT_MS = 4;
/** Time for the first frame too, which goes before the queued tasks. */
const MOMENT_AFTER_LOAD_MS = 30;
/** A frame focuses or loads these. Modules may still be compiling when the document has loaded. */
const ACTS_LATER = '[autofocus],[loading=lazy],video,script[type=module],link[rel=modulepreload]';

let isFrameAsked = false;
let hasObservers = false;
let watch: { scrolled: string; observer: MutationObserver; hasChanged: boolean } | undefined;

function onCall<Owner extends object>(owner: Owner, method: keyof Owner, note: () => void): void {
  owner[method] = new Proxy(owner[method] as () => unknown, {
    apply(native, self, args): unknown {
      note();
      return Reflect.apply(native, self, args);
    },
  }) as Owner[keyof Owner];
}

/** Notes the app's code that runs only in a frame. */
export function trackFrameWork(): void {
  onCall(window, 'requestAnimationFrame', () => {
    if (!isFrameAsked) requestFrame(() => (isFrameAsked = false));
    isFrameAsked = true;
  });
  for (const { prototype } of [ResizeObserver, IntersectionObserver])
    onCall(prototype, 'observe', () => (hasObservers = true));
}

const scrollsOf = (elements: Element[]): string => elements.map((one) => `${one.scrollLeft} ${one.scrollTop}`).join();
const isShowing = (records: MutationRecord[]): boolean =>
  records.some(({ attributeName }) => attributeName !== 'value');

/** Call it before an action that sends its events itself, and so needs no frame to deliver them. */
export function watchStillness(): void {
  endStillness();
  if (hasObservers || window.length > 0 || parent !== window || document.getElementsByTagName('*')[SMALL_PAGE]) return;
  const elements = queryAll('*');
  const glides = (element: Element): boolean => getComputedStyle(element).scrollBehavior === 'smooth';
  const overflows = (one: Element): boolean => one.scrollHeight > one.clientHeight || one.scrollWidth > one.clientWidth;
  if (elements.some((element) => element.shadowRoot ?? (overflows(element) && glides(element)))) return;
  const observer = new MutationObserver((records) => watch && (watch.hasChanged ||= isShowing(records)));
  observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
  watch = { scrolled: scrollsOf(elements), observer, hasChanged: false };
}

/** Whether the page is at rest as soon as its queued tasks have run. */
export async function restsAtOnce(activity: Activity, limitMs = MOMENT_MS): Promise<boolean> {
  const mayBeStill = (): boolean => watch?.hasChanged === false && !isFrameAsked && !hasObservers && !activity.busy;
  if (!mayBeStill() || !(await within(limitMs, afterQueuedTasks))) return false;
  return mayBeStill() && document.getAnimations().length === 0 && scrollsOf(queryAll('*')) === watch?.scrolled;
}

/** The load event waits for what tags ask for, but not for what a script imports. */
function hasOnlyTagsLoaded(): boolean {
  const scripts = new Set([...document.scripts].map(({ src }) => src));
  return (performance.getEntriesByType('resource') as PerformanceResourceTiming[]).every(
    ({ name, initiatorType }) => ['link', 'css', 'img'].includes(initiatorType) || scripts.has(name),
  );
}

/** The same for a load, whose document has just been parsed. */
export async function restsAfterLoad(activity: Activity): Promise<boolean> {
  if (activity.busy || location.hash || document.querySelector(ACTS_LATER)) return false;
  watchStillness();
  const hasScrolled = /[1-9]/.test(watch?.scrolled ?? '');
  const isStill = !hasScrolled && (await restsAtOnce(activity, MOMENT_AFTER_LOAD_MS));
  endStillness();
  return isStill && document.readyState === 'complete' && hasOnlyTagsLoaded() && !startAwaits();
}

export function endStillness(): void {
  watch?.observer.disconnect();
  watch = undefined;
}
