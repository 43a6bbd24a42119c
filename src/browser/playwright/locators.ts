import type { Frame, Locator, Page } from 'playwright-core';
import type { Target } from '../../protocol/dom.ts';
import { parseSelector } from '../../protocol/selector.ts';
import { ignore } from './session.ts';

type Role = Parameters<Frame['getByRole']>[0];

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

/** By the role and name of our own label, if Playwright agrees that they mean this element and no other. */
async function byRole(frame: Frame, element: Locator, label: string): Promise<Locator | undefined> {
  const named = parseSelector(label);
  if (named.kind !== 'role') return undefined;
  const locator = frame.getByRole(named.role as Role, { name: named.name, exact: true });
  const counts = await Promise.all([locator.count(), locator.and(element).count()]);
  return counts.every((count) => count === 1) ? locator : undefined;
}

/** The locator that Playwright's own recorder would write, but that a role and name come before a test id. */
export async function locatorOf(page: Page, { ref, label }: Target): Promise<string | undefined> {
  for (const frame of page.frames()) {
    const element = frame.locator(`${ENGINE}=${ref}`);
    const code = (await element.normalize().catch(ignore))?.toString();
    if (!code) continue;
    const better =
      code.startsWith('getByTestId') &&
      frame === page.mainFrame() &&
      (await byRole(frame, element, label).catch(ignore));
    return better ? better.toString() : code;
  }
  return undefined;
}
