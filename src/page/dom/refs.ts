import type { Target } from '../../protocol/dom.ts';
import { labelOf } from './names.ts';
import { PageError } from './page-error.ts';
import { isElement, isInPage } from './tree.ts';

const numbers = new WeakMap<Node, number>();
const nodes = new Map<number, WeakRef<Node>>();
const collected = new FinalizationRegistry<number>((number) => nodes.delete(number));
let last = 0;
let lastOfEarlierPages = 0;

/** Makes new refs higher than `used`, the `lastRef()` of the page before, so that an old ref never names a new element. */
export function startRefsAt(used: number): void {
  if (nodes.size === 0) lastOfEarlierPages = Math.max(lastOfEarlierPages, used);
  last = Math.max(last, used);
}

export function lastRef(): number {
  return last;
}

/** A number that names the node for as long as it lives. Refs and cursors are both made of these. */
export function numberOf(node: Node): number {
  let number = numbers.get(node);
  if (number === undefined) {
    number = ++last;
    numbers.set(node, number);
    nodes.set(number, new WeakRef(node));
    collected.register(node, number);
  }
  return number;
}

/** Undefined once the node has left the page. */
export function nodeNumbered(number: number): Node | undefined {
  const node = nodes.get(number)?.deref();
  return node && isInPage(node) ? node : undefined;
}

export function refOf(element: Element): string {
  return `e${numberOf(element)}`;
}

export function targetOf(element: Element): Target {
  return { ref: refOf(element), label: labelOf(element) };
}

/** For messages: `button "Save" e12`. */
export function mention(element: Element): string {
  return `${labelOf(element)} ${refOf(element)}`;
}

export function elementOfRef(ref: string): Element | undefined {
  const node = nodeNumbered(Number(ref.slice(1)));
  return node && isElement(node) ? node : undefined;
}

export function staleRefError(ref: string): PageError {
  const number = Number(ref.slice(1));
  let cause = 'is stale: its element has left the page';
  if (number > last) cause = 'is not a ref of this page';
  else if (number <= lastOfEarlierPages) cause = 'is stale: the page has loaded anew since';
  return new PageError(`${ref} ${cause}. Take a new snapshot, or select by role and name.`);
}
