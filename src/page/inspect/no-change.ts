import inspectors from 'virtual:inspector';
import { LAST_TIMER_MS } from '../../protocol/runtime.ts';
import { UNHEARD } from '../../protocol/symptoms.ts';
import { defaultButtonOf } from '../dom/submit.ts';
import { clip, quote } from '../dom/text.ts';
import { isElement, lineage } from '../dom/tree.ts';

/** The console's `getEventListeners`, which only a debugger can hand over. */
export type ListenersOf = (target: EventTarget) => Record<string, { listener: { name: string; isOurs?: boolean } }[]>;

const CLICKING = /^(?:click|dblclick|doubleclick|(?:mouse|pointer)(?:down|up))$/;
const FOCUSING = /^focus(?:in)?$/;
/** A click on these does something without any script. */
const SELF_ACTING = [
  'a[href],area,label,summary,select,textarea,video,audio,iframe,embed,object,[contenteditable]',
  'input:not([type=button],[type=submit]),[popovertarget],[commandfor]',
].join();
const NO_SUBMIT = 'it has type="button", so it does not submit its form';
const MOST_INSIDE = 200;

function eventsAt(target: EventTarget, listenersOf: ListenersOf | undefined): string[] {
  const delegations = inspectors.flatMap(({ delegation }) => delegation ?? []);
  const element = 'nodeType' in target && isElement(target as Node) ? (target as Element) : undefined;
  const delegated = element ? delegations.flatMap((delegation) => delegation.eventsAt(element)) : [];
  if (!listenersOf) {
    const handles = element && inspectors.some(({ handlesClicks }) => handlesClicks?.(element));
    return handles || (target as HTMLElement).onclick ? [...delegated, 'click'] : delegated;
  }
  const own = Object.entries(listenersOf(target)).filter(([, all]) =>
    all.some(({ listener }) => !listener.isOurs && !delegations.some((one) => one.isRelay(listener, target))),
  );
  return [...delegated, ...own.map(([type]) => type)];
}

/** What the click has begun, and may yet finish. */
function unfinishedWork(): string | undefined {
  const activity = window.__webdev?.activity;
  const link = activity?.routing.heldLink(activity.begunAt);
  if (link) return `a script took over the link, and has not gone to ${clip(link, 100)} so far`;
  const isDue = activity?.deferred.isDue(activity.begunAt + LAST_TIMER_MS, activity.begunAt);
  return isDue ? 'a timer that it set has yet to run' : undefined;
}

/** Why a click on the element has shown nothing, where that is certain. */
export function reasonForNoChange(element: Element, listenersOf?: ListenersOf): string | undefined {
  return reasonForNothing(element, listenersOf) ?? unfinishedWork() ?? unheardEvent(element);
}

function unheardEvent(element: Element): string | undefined {
  if (element.matches(`${SELF_ACTING},form :is(button:not([type=button]),[type=submit])`)) return undefined;
  const [name] = inspectors.flatMap((inspector) => inspector.unheardEvent?.(element) ?? []);
  return name && `it emits "${name}", ${UNHEARD}`;
}

function reasonForNothing(element: Element, listenersOf?: ListenersOf): string | undefined {
  const around = [...lineage(element)];
  const inside = [...element.querySelectorAll('*')];
  const button = around.find((one) => one.matches('button,input')) as HTMLButtonElement | undefined;
  const isOpaque = (one: Element): boolean => one.matches(SELF_ACTING) || one.localName.includes('-');
  if (around.some((one) => one.matches(SELF_ACTING)) || [element, ...inside].some(isOpaque)) return undefined;
  const formId = button?.type === 'submit' && !button.form ? button.getAttribute('form') : null;
  if (formId) return `it submits nothing: no form has the id ${quote(formId)}, which its form attribute names`;
  if (inside.length > MOST_INSIDE || (button?.form && button.type !== 'button')) return undefined;

  const hear = (targets: EventTarget[], events = CLICKING): boolean =>
    targets.some((target) => eventsAt(target, listenersOf).some((type) => events.test(type)));
  const itself = [...new Set([element, button ?? element]), ...inside];
  // A framework's elements get their handlers from it. Its page still listens everywhere, for a click outside a menu.
  const isFrameworks =
    inspectors.some(({ trace }) => trace(element, element)) &&
    !element.getAttributeNames().some((name) => /^data-.*(?:toggle|action|target|dismiss)/.test(name));
  // A kit's button listens for its ripple, and its dialog for a press outside. A menu's button opens on the press.
  const isBare = listenersOf && isFrameworks && button && !button.matches('[aria-haspopup]') && !hear(itself, /click$/);
  const bare = isBare ? (button.form ? NO_SUBMIT : 'it has no click handler of its own') : undefined;
  if (hear(itself) || hear([button ?? element], FOCUSING)) return bare;
  const { ownerDocument: page } = element;
  const everywhere = [page.body, page.documentElement, page, page.defaultView ?? window];
  const nearby = [...around, ...around.map((one) => one.getRootNode())].filter(
    (one) => !everywhere.some((top) => top === one),
  );
  const isUnhandled = listenersOf !== undefined && !hear(nearby);
  const isUnheard = isUnhandled && !hear(everywhere);

  if (button?.form && (isUnheard || (isUnhandled && isFrameworks) || !defaultButtonOf(button.form))) return NO_SUBMIT;
  const outside = button?.getAttribute('type') === 'submit' ? ', and it is in no form' : '';
  if (isUnheard) return `nothing listens for a click on it${outside}`;
  return isUnhandled && isFrameworks ? `neither it nor an element around it has a click handler${outside}` : bare;
}
