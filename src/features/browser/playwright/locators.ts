import type { Page } from 'playwright-core';
import { ignore } from './session.ts';

const ENGINE = 'webdev-ref';

// A same-origin frame's refs are given out by the page script of a window above it.
const ENGINE_SOURCE = `({
  queryAll(root, ref) {
    for (let view = window; ; view = view.parent) {
      try {
        const element = view.__webdev.element(ref);
        if (element.ownerDocument === document) return [element];
      } catch {}
      if (view === view.parent) return [];
    }
  },
})`;

let taught: Promise<void> | undefined;

/** Lets Playwright find an element by our ref. It must come before a context is made. */
export function teachRefs(): Promise<void> {
  return (taught ??= import('playwright-core').then(({ selectors }) => selectors.register(ENGINE, ENGINE_SOURCE)));
}

/** The locator that Playwright's own recorder would write, which it has checked to match this element alone. */
export async function locatorOf(page: Page, ref: string): Promise<string | undefined> {
  for (const frame of page.frames()) {
    const normalized = await frame.locator(`${ENGINE}=${ref}`).normalize().catch(ignore);
    if (normalized) return normalized.toString();
  }
  return undefined;
}
