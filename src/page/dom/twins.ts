// Frameworks draw the same thing with another element: a new one for a new key, or its neighbour's where the key is an index.
import type { Former } from './former.ts';
import { isInLeaving } from './leaving.ts';
import { collapse } from './text.ts';
import { isInPage, isText } from './tree.ts';

const ITEM = 'li,tr,dt,dd,[role=listitem],[role=option],[role=row]';
/** An element with more text is no item of a list, and is not copied. */
const LONGEST_ITEM = 2000;

/** What has left one parent and what has come to it. */
export interface Exchange {
  gone: Element[];
  appeared: Element[];
}

export interface Pairing {
  /** Each element with the one that showed the same before, or a copy of that as it was. */
  twins: Map<Element, Element>;
  /** Children that have stayed and now stand for another item, each with a copy as it was. */
  reused: Map<Element, Element>;
}

const keyOf = (element: Element): string => `${element.localName} ${element.childElementCount} ${element.textContent}`;

/** Finds, among one parent's children, those that show what another showed before. `touched`: see `Former`. */
export function pairUp(parent: Element, { gone, appeared }: Exchange, former: Former, touched: Set<Node>): Pairing {
  const isCopied = (element: Element): boolean => touched.has(element) && element.textContent.length <= LONGEST_ITEM;
  const exchanged = new Set([...gone, ...appeared]);
  const kinds = new Set([...exchanged].map(({ localName }) => localName));
  const rewritten = [...parent.children]
    .filter((child) => !exchanged.has(child) && kinds.has(child.localName) && isCopied(child))
    .map((child) => [child, former.copyOf(child)] as const)
    .filter(([child, copy]) => keyOf(child) !== keyOf(copy));
  const replaced = gone
    .filter((element) => !isInPage(element) || isInLeaving(element))
    .map((element) => (isCopied(element) ? former.copyOf(element) : element));

  const waiting = new Map<string, Element[]>();
  for (const old of [...rewritten.map(([, copy]) => copy), ...replaced])
    if (!waiting.get(keyOf(old))?.push(old)) waiting.set(keyOf(old), [old]);
  const twins = new Map<Element, Element>();
  for (const element of waiting.size > 0 ? [...rewritten.map(([child]) => child), ...appeared] : []) {
    const alike = waiting.get(keyOf(element)) ?? [];
    const index = alike.findIndex((old) => element.textContent.trim() || old.isEqualNode(element));
    const [twin] = index < 0 ? [] : alike.splice(index, 1);
    if (twin) twins.set(element, twin);
  }
  const shown = new Set(twins.values());
  return { twins, reused: new Map(rewritten.filter(([child, copy]) => twins.has(child) || shown.has(copy))) };
}

/** Whether two children of one kind stand in another order than they, or their twins, did in `before`. */
export function isReordered(children: Iterable<Element>, before: Node[], twinOf: (child: Element) => Node): boolean {
  const positions = new Map(before.map((node, index) => [node, index]));
  const last = new Map<string, number>();
  for (const child of children) {
    const position = positions.get(twinOf(child));
    if (position === undefined) continue;
    if (position < (last.get(child.localName) ?? -1)) return true;
    last.set(child.localName, position);
  }
  return false;
}

/** Whether the one is the other drawn anew: a list, or what holds one, with items that are as they were. */
export function isSameList(old: Element, fresh: Element): boolean {
  if (isInPage(old) || old.matches(ITEM) || shellOf(old) !== shellOf(fresh)) return false;
  const itemsOf = (list: Element): string[] =>
    [...list.querySelectorAll(ITEM)].map((item) => collapse(item.textContent));
  const kept = new Set(itemsOf(fresh));
  const same = itemsOf(old).filter((text) => kept.has(text));
  // A small menu that two views share does not make them one.
  const shorter = Math.min(...[old, fresh].map(({ textContent }) => collapse(textContent).length));
  return shorter > 0 && 3 * same.join('').length >= shorter;
}

/** All that is read of an element but its children. */
function shellOf(element: Element): string {
  const words = [...element.childNodes].map((node) => (isText(node) ? node.data : '')).join('');
  return [element.localName, element.role, element.ariaLabel, collapse(words)].join('\n');
}
