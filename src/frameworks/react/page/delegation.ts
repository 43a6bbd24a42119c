import type { Inspector } from '../../../page/framework.ts';
import { fiberOf, propertyStarting, type Fiber } from './fiber.ts';

const PORTAL = 4;

function eventsIn(props: unknown): string[] {
  return Object.entries(props ?? {}).flatMap(([name, value]) =>
    /^on[A-Z]/.test(name) && value ? name.replace(/^on|Capture$/g, '').toLowerCase() : [],
  );
}

export const delegation: Inspector['delegation'] = {
  // It also gives its roots, and each element with an onClick, an `onclick` that does nothing.
  isRelay: (listener, target) =>
    (/^bound dispatch\w*Event$/.test(listener.name) && Boolean(propertyStarting(target as Node, '_reactListening'))) ||
    (listener === (target as HTMLElement).onclick && /^noop(?:\$?\d)?$/.test(listener.name)),
  eventsAt(element) {
    const events = eventsIn(propertyStarting(element, '__reactProps$'));
    let isBeyondPortal = false;
    for (let fiber: Fiber | null | undefined = fiberOf(element)?.return; fiber; fiber = fiber.return) {
      isBeyondPortal ||= fiber.tag === PORTAL;
      if (typeof fiber.type !== 'string') continue;
      if (!isBeyondPortal) break;
      events.push(...eventsIn(propertyStarting(fiber.stateNode as Node, '__reactProps$')));
    }
    return events;
  },
};
