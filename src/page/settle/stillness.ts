// Waiting for a frame is most of what a fill costs. It tells nothing if no code is due in it and nothing has moved.
import { queryAll } from '../dom/tree.ts';
import { requestFrame } from '../natives.ts';

/** On a larger page, making sure would take longer than the frame. */
const SMALL_PAGE = 1000;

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

export function mayBeStill(): boolean {
  return watch?.hasChanged === false && !isFrameAsked && !hasObservers;
}

export function isStill(): boolean {
  return mayBeStill() && document.getAnimations().length === 0 && scrollsOf(queryAll('*')) === watch?.scrolled;
}

export function endStillness(): void {
  watch?.observer.disconnect();
  watch = undefined;
}
