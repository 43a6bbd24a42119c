import type { PageCommands } from '../protocol/commands.ts';
import type { SnapshotRequest } from '../protocol/dom.ts';
import { findAll, findElement } from './dom/find.ts';
import { targetOf } from './dom/refs.ts';
import { visibleText } from './dom/text.ts';
import { pageRoot } from './dom/tree.ts';
import { hiddenBy, isVisible } from './dom/visibility.ts';

const BUDGET = 5000;
const MOST_FOUND = 100;
const USUAL_STYLES = ['display', 'position', 'color', 'background-color', 'font', 'margin', 'padding', 'z-index'];

function box(selector: string): Record<string, number> {
  const { x, y, width, height } = findElement(selector).getBoundingClientRect();
  return { x, y, width, height };
}

function styles(selector: string, names = USUAL_STYLES): Record<string, string> {
  const style = getComputedStyle(findElement(selector));
  return Object.fromEntries(names.map((name) => [name, style.getPropertyValue(name)]));
}

function inspect(selector: string): object {
  const element = findElement(selector);
  return {
    ...targetOf(element),
    tag: element.localName,
    attributes: Object.fromEntries([...element.attributes].map(({ name, value }) => [name, value])),
    text: visibleText(element, 200),
    visible: isVisible(element),
    hiddenBy: hiddenBy(element)?.how ?? null,
    box: box(selector),
    styles: styles(selector),
  };
}

/** What code that an agent runs in the page finds on `window.__webdev`. Selectors are those of the browser tools. */
export function helpersOf({ snapshot, waitFor }: PageCommands): object {
  const helpers = {
    snapshot: (request?: Partial<SnapshotRequest>) => snapshot({ view: 'tree', budget: BUDGET, ...request }).text,
    find: (selector: string) => findAll(selector).slice(0, MOST_FOUND).map(targetOf),
    text: (selector?: string) => visibleText(selector ? findElement(selector) : pageRoot(), BUDGET),
    waitFor: (selector: string, timeoutMs = 5000) => waitFor({ selector, timeoutMs }),
    inspect,
    box,
    styles,
  };
  return { ...helpers, help: () => ['element', ...Object.keys(helpers)] };
}
