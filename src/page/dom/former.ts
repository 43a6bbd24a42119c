// What a part of the document was when a Watch began.
import { isElement, isText } from './tree.ts';

const MOST = { records: 4000, nodesInRecord: 10_000 };
/** The attributes that a control's state and name are read from. */
const TELLING = /^(?:aria-[a-z]+|disabled|readonly|required)$/;

export type OldAttributes = Map<string, string | null>;

let inert: Document | undefined;

export function hasTellingChange(old: OldAttributes | undefined): boolean {
  return [...(old?.keys() ?? [])].some((name) => TELLING.test(name));
}

/** A detached copy, without children, that has the old attributes. */
export function copyWith(element: Element, old: OldAttributes | undefined): Element {
  // A document without a window runs no custom element's constructor and loads nothing.
  const copy = (inert ??= document.implementation.createHTMLDocument()).importNode(element);
  for (const [name, value] of old ?? []) {
    if (!TELLING.test(name)) continue;
    if (value === null) copy.removeAttribute(name);
    else copy.setAttribute(name, value);
  }
  return copy;
}

/** Keeps the changes to children and texts, so that they can be undone in a copy. */
export class Former {
  private readonly records = new Map<Node, MutationRecord[]>();
  private readonly originals = new WeakMap<Element, Element>();
  private count = 0;

  constructor(private readonly oldAttributes: Map<Element, OldAttributes>) {}

  /** False once more has changed than is kept. */
  get isKnown(): boolean {
    return this.count <= MOST.records;
  }

  note(record: MutationRecord): void {
    this.count += record.removedNodes.length > MOST.nodesInRecord ? Infinity : 1;
    if (!this.isKnown) this.records.clear();
    else if (!this.records.get(record.target)?.push(record)) this.records.set(record.target, [record]);
  }

  /** The nodes in which a text or a child has changed, at any depth. */
  touched(): Set<Node> {
    const touched = new Set(this.records.keys());
    for (const { parentNode } of touched) if (parentNode) touched.add(parentNode);
    return touched;
  }

  childrenOf(parent: Node): Node[] {
    const nodes: Node[] = [...parent.childNodes];
    for (const { previousSibling, addedNodes, removedNodes } of this.records.get(parent)?.toReversed() ?? [])
      nodes.splice(previousSibling ? nodes.lastIndexOf(previousSibling) + 1 : 0, addedNodes.length, ...removedNodes);
    return nodes;
  }

  copyOf(element: Element): Element {
    const copy = copyWith(element, this.oldAttributes.get(element));
    this.originals.set(copy, element);
    for (const node of this.childrenOf(element)) {
      if (isElement(node)) copy.append(this.copyOf(node));
      else if (isText(node)) copy.append(this.records.get(node)?.[0]?.oldValue ?? node.data);
    }
    return copy;
  }

  /** The element itself, if it is no copy. */
  originalOf(element: Element): Element {
    return this.originals.get(element) ?? element;
  }
}
