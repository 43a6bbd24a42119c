// The page as it is drawn: through open shadow roots, slots and same-origin frames.
// Each frame has its own classes, so nodes are told apart by type and name, never by `instanceof`.
import facts from 'virtual:facts';

export type Root = Document | ShadowRoot;

const OUR_UI = '[data-webdev-ui]';
const DEV_OVERLAY = facts.overlays.join();
export const FOREIGN = `${OUR_UI},${DEV_OVERLAY}`;

/** Up to this many elements, asking each costs less than one search of the page. */
const FEW = 500;

export function isElement(node: Node): node is Element {
  return node.nodeType === Node.ELEMENT_NODE;
}

export function isText(node: Node): node is Text {
  return node.nodeType === Node.TEXT_NODE;
}

export function isTag<Tag extends keyof HTMLElementTagNameMap>(
  element: Element,
  tag: Tag,
): element is HTMLElementTagNameMap[Tag] {
  return element.localName === tag;
}

export function rootOf(node: Node): Root {
  const root = node.getRootNode();
  return 'getElementById' in root ? (root as Root) : (node.ownerDocument ?? document);
}

/** Null for anything but a frame that the script may enter. */
export function frameDocument(element: Element): Document | null {
  return isTag(element, 'iframe') ? element.contentDocument : null;
}

/** The frame that holds the node, unless it is in the script's own document. */
export function frameAround(node: Node): Element | null {
  const owner = node.ownerDocument;
  return owner === document ? null : (owner?.defaultView?.frameElement ?? null);
}

export function pageRoot(): Element {
  return document.body ?? document.documentElement;
}

export function pageScroller(page: Document = document): Element {
  return page.scrollingElement ?? page.documentElement;
}

/** False too for a node that was left behind in the previous document of a frame. */
export function isInPage(node: Node): boolean {
  return node.isConnected && Boolean(node.ownerDocument?.defaultView);
}

export function childrenOf(element: Element): Iterable<Node> {
  if (element.shadowRoot) return element.shadowRoot.childNodes;
  if (isTag(element, 'slot')) {
    const assigned = element.assignedNodes();
    if (assigned.length > 0) return assigned;
  }
  if (isTag(element, 'iframe'))
    return [element.contentDocument?.body].filter((body) => body !== null && body !== undefined);
  if (isTag(element, 'details') && !element.open) return element.querySelectorAll(':scope > summary');
  return element.childNodes;
}

export function parentOf(node: Node): Element | null {
  const slot = (node as Element | Text).assignedSlot;
  if (slot) return slot;
  const parent = node.parentNode;
  if (!parent || isElement(parent)) return parent;
  return parent.nodeType === Node.DOCUMENT_NODE ? frameAround(node) : ((parent as ShadowRoot).host ?? null);
}

/** The element itself, then each of its ancestors. */
export function* lineage(element: Element | null): Generator<Element> {
  for (let current = element; current; current = parentOf(current)) yield current;
}

export function closest(element: Element | null, test: (candidate: Element) => boolean): Element | undefined {
  for (let current = element; current; current = parentOf(current)) if (test(current)) return current;
  return undefined;
}

export function contains(ancestor: Element, node: Node): boolean {
  return node === ancestor || closest(parentOf(node), (candidate) => candidate === ancestor) !== undefined;
}

/** The top of our own HUD or of a framework's development overlay: no part of the app. */
export function isForeign(element: Element): boolean {
  return element.matches(FOREIGN);
}

export function isInForeign(element: Element): boolean {
  return element.closest(FOREIGN) !== null;
}

export function isInOurUi(element: Element): boolean {
  return closest(element, (candidate) => candidate.matches(OUR_UI)) !== undefined;
}

export function devOverlayAround(element: Element): Element | undefined {
  return closest(element, (candidate) => candidate.matches(DEV_OVERLAY));
}

/** The scope, and every shadow root and frame document of the app beneath it. */
export function scopesUnder(scope: Element | Root): (Element | Root)[] {
  const scopes = [scope];
  const walker = document.createTreeWalker(scope, NodeFilter.SHOW_ELEMENT);
  for (let node = isElement(scope) ? scope : walker.nextNode(); node; node = walker.nextNode()) {
    const element = node as Element;
    const inner = element.shadowRoot ?? frameDocument(element);
    if (inner && !isInForeign(element)) scopes.push(...scopesUnder(inner));
  }
  return scopes;
}

export function queryAll(css: string, scopes: (Element | Root)[] = scopesUnder(document)): Element[] {
  return scopes.flatMap((scope) => {
    const found = [...scope.querySelectorAll(css)];
    const isClean = found.length > FEW && !scope.querySelector(FOREIGN);
    return isClean ? found : found.filter((element) => !isInForeign(element));
  });
}

export function focusedElement(): Element | null {
  let focused = document.activeElement;
  while (focused) {
    const inner = (focused.shadowRoot ?? frameDocument(focused))?.activeElement;
    if (!inner) break;
    focused = inner;
  }
  return focused;
}

/** The elements that an attribute such as `aria-controls` names. */
export function referencedBy(element: Element, attribute: string): Element[] {
  const ids = element.getAttribute(attribute)?.split(/\s+/) ?? [];
  return ids.flatMap((id) => rootOf(element).getElementById(id) ?? []);
}
