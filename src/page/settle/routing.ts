// A router keeps the old page until the new one is ready, and so a slow route looks like a click that did nothing.
import { isElement } from '../dom/tree.ts';
import { now } from '../natives.ts';

interface Clicked {
  event: Event;
  link: HTMLAnchorElement;
  /** The page's address as the click began. */
  from: string;
  at: number;
}

function leadsElsewhere({ link, from }: Clicked): boolean {
  const isInPlace =
    link.origin === location.origin && /^(?:_self)?$/.test(link.target) && !link.hasAttribute('download');
  return isInPlace && link.href !== from && !link.href.endsWith('#');
}

/** The signs that a change of route has begun. Times are those of `now()`. */
export class Routing {
  #clicked: Clicked | undefined;
  #askedAt = -1;

  watchLinks(view: Window): void {
    const note = (event: Event): void => {
      const link = event.composedPath().find((node) => isElement(node as Node) && (node as Element).matches('a[href]'));
      this.#clicked = link && { event, link: link as HTMLAnchorElement, from: view.location.href, at: now() };
    };
    // Marked, so that it is not taken for the app's when a click does nothing.
    view.addEventListener('click', Object.assign(note, { isOurs: true }), true);
  }

  /** The page has asked its server to render a route. */
  noteAsked(): void {
    this.#askedAt = now();
  }

  hasAsked(since: number): boolean {
    return this.#askedAt >= since;
  }

  /** The address of a link whose click a script has taken over, while the page has yet to go anywhere. */
  heldLink(since: number): string | undefined {
    const clicked = this.#clicked;
    if (!clicked || clicked.at < since || !clicked.event.defaultPrevented || !leadsElsewhere(clicked)) return undefined;
    const { link, from } = clicked;
    return link.ownerDocument.location?.href === from ? link.pathname + link.search + link.hash : undefined;
  }
}
