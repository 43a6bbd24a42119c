// Chromium goes on drawing frames while a debugger holds a page, and drops what it would have told the page's scripts in
// them. A dialog that waits for its `animationend` would stay for good, and a chart that waits for its size stay empty.
import { requestFrame } from './natives.ts';

type Ending = [type: 'animationend' | 'transitionend', name: string];

let pauses = 0;
const followed = new WeakSet<Animation>();
const delivered = new WeakMap<EventTarget, Set<string>>();
/** What has been asked for since the last frame that the page's scripts saw. */
const fresh = new Map<ResizeObserver, Map<Element, ResizeObserverOptions | undefined>>();

function endingOf(source: Event | Animation): Ending | undefined {
  if ('animationName' in source) return ['animationend', String(source.animationName)];
  const property: unknown = Reflect.get(source, source instanceof Event ? 'propertyName' : 'transitionProperty');
  return typeof property === 'string' ? ['transitionend', property] : undefined;
}

function noteDelivery(event: Event): void {
  if (event.target && event.isTrusted)
    delivered.set(event.target, (delivered.get(event.target) ?? new Set()).add(String(endingOf(event))));
}

async function sendEndIfLost(animation: Animation): Promise<void> {
  const [ending, effect] = [endingOf(animation), animation.effect as KeyframeEffect | null];
  const target = effect?.target;
  if (!ending || !target || followed.has(animation) || animation.playState === 'finished') return;
  followed.add(animation);
  const [type, name] = ending;
  delivered.get(target)?.delete(String(ending));
  await animation.finished;
  // The browser's own event comes before a frame's callbacks.
  await new Promise((resolve) => requestFrame(() => requestFrame(resolve)));
  if (delivered.get(target)?.has(String(ending)) || !target.isConnected) return;
  const elapsedTime = Number(effect.getComputedTiming().activeDuration) / 1000;
  const about = { bubbles: true, elapsedTime, pseudoElement: effect.pseudoElement ?? '' };
  target.dispatchEvent(
    type === 'animationend'
      ? new AnimationEvent(type, { ...about, animationName: name })
      : new TransitionEvent(type, { ...about, propertyName: name }),
  );
}

/** The driver calls this in each pause. */
export function notePause(): void {
  pauses++;
  for (const type of ['animationend', 'transitionend']) addEventListener(type, noteDelivery, true);
  // One that is cancelled has no end.
  for (const animation of document.getAnimations()) sendEndIfLost(animation).catch(() => {});
}

/** To observe an element anew changes nothing if its first size is still due, and asks for that again if it was lost. */
export function keepFirstSizes(): void {
  const { prototype } = ResizeObserver;
  // oxlint-disable-next-line typescript/unbound-method
  const { observe, unobserve, disconnect } = prototype;
  function renewAfter(pausesBefore: number): void {
    for (const [observer, targets] of pauses > pausesBefore ? fresh : [])
      for (const [target, options] of targets) {
        unobserve.call(observer, target);
        observe.call(observer, target, options);
      }
    fresh.clear();
  }
  Object.assign(prototype, {
    observe(this: ResizeObserver, target: Element, options?: ResizeObserverOptions): void {
      observe.call(this, target, options);
      if (fresh.size === 0) requestFrame(renewAfter.bind(undefined, pauses));
      fresh.set(this, (fresh.get(this) ?? new Map<Element, undefined>()).set(target, options));
    },
    unobserve(this: ResizeObserver, target: Element): void {
      unobserve.call(this, target);
      fresh.get(this)?.delete(target);
    },
    disconnect(this: ResizeObserver): void {
      disconnect.call(this);
      fresh.get(this)?.clear();
    },
  });
}
