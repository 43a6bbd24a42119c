// Notes what happens to the document during an action. Putting it into words is the job of changes.ts.
import { Former, type OldAttributes } from './former.ts';
import { Glimpses } from './glimpses.ts';
import { isLeaving } from './leaving.ts';
import { ariaRole } from './roles.ts';
import { statesOf, valueOf } from './states.ts';
import { collapse } from './text.ts';
import { childrenOf, closest, frameDocument, isElement, isForeign, isText, pageRoot, type Root } from './tree.ts';
import { watchValidation } from './validation.ts';
import { hidesSubtree, isInvisible } from './visibility.ts';

/** Style sheets and `value` properties change things without any mutation, so a bounded sample is noted beforehand. */
const SAMPLE = { elements: 1500, siblings: 100 };
const MOST_NOTED = 4000;
/** So that one huge list does not crowd out the alert that follows it. */
const MOST_PER_PARENT = 1000;
export const STATEFUL = 'input,select,textarea,button,summary,progress,a[href],[role],[aria-sort],[aria-expanded]';
const OBSERVED = {
  subtree: true,
  childList: true,
  characterData: true,
  characterDataOldValue: true,
  attributes: true,
  attributeOldValue: true,
};

export interface State {
  value: string | undefined;
  flags: string[];
  label: string | null;
}

export function stateOf(element: Element): State {
  const role = ariaRole(element) ?? '';
  return { value: valueOf(element, role), flags: statesOf(element, role), label: element.getAttribute('aria-label') };
}

/** Whether the element shows, given that its parent does. */
export function showsItself(element: Element): boolean {
  const style = getComputedStyle(element);
  return isDrawn(element, style) && !isLeaving(element, style);
}

function isDrawn(element: Element, style = getComputedStyle(element)): boolean {
  // Toasts often wait at no opacity. One that is fading in counts as there.
  if (style.opacity === '0' && !element.matches('input') && element.getAnimations().length === 0) return false;
  return element.checkVisibility()
    ? !hidesSubtree(element, style) && !isInvisible(style)
    : style.display === 'contents';
}

export class Watch {
  readonly title = document.title;
  readonly address = location.href;
  readonly wasShown = new Map<Element, boolean>();
  readonly states = new Map<Element, State>();
  /** Elements that were not in the document when the watch began. */
  readonly added = new Set<Element>();
  /** Elements that were, each with the parent it was taken from. */
  readonly removed = new Map<Element, Element>();
  /** Elements whose own text was touched, each with what it was. */
  readonly oldTexts = new Map<Element, string>();
  /** The first value that each changed attribute had. */
  readonly oldAttributes = new Map<Element, OldAttributes>();
  readonly former = new Former(this.oldAttributes);
  /** More changed than was noted. */
  overflowed = false;
  readonly glimpses = new Glimpses(
    () => this.takeTouched(),
    (element) => this.looseText(element),
  );

  private readonly touched = new Set<Element>();
  /** Those of the sample that were not drawn, and so may be revealed by any attribute. */
  private readonly hidden: Element[] = [];
  private readonly childCounts = new WeakMap<Element, { added: number; removed: number }>();
  private readonly observer = new MutationObserver((records) => this.note(records));
  private readonly listening = new AbortController();

  constructor() {
    this.observe(document);
    this.sample();
  }

  stop(): void {
    this.note(this.observer.takeRecords());
    this.observer.disconnect();
    this.listening.abort();
  }

  /** Whether the element's own text is another than it was. */
  isReworded(element: Element): boolean {
    const old = this.oldTexts.get(element);
    return old !== undefined && collapse(old) !== collapse(ownText(element));
  }

  private looseText(element: Element): string | undefined {
    const wasContainer = this.wasShown.get(element) && this.oldTexts.get(element)?.trim() === '';
    const hasOldChild = wasContainer && [...element.children].some((child) => !this.added.has(child));
    return hasOldChild ? collapse(ownText(element)) : undefined;
  }

  private takeTouched(): Element[] {
    const touched = [...this.touched].slice(-MOST_NOTED);
    this.touched.clear();
    if (this.listening.signal.aborted) return [];
    const revealed = new Set(this.hidden.filter((element) => isDrawn(element)));
    const isNew = (element: Element): boolean => this.added.has(element) || revealed.has(element);
    const changed = touched.flatMap((element) => closest(element, isNew) ?? (this.isReworded(element) ? element : []));
    return [...new Set([...changed, ...revealed])];
  }

  private observe(root: Root): void {
    this.observer.observe(root, OBSERVED);
    watchValidation(root, this.listening.signal);
    // The control that is being worked may be outside the sample.
    const noteTarget = (event: Event): void => {
      const target = event.composedPath()[0] as Node;
      const control = isElement(target) ? (target.closest('label')?.control ?? target.closest(STATEFUL)) : null;
      if (control && !this.states.has(control)) this.states.set(control, stateOf(control));
    };
    for (const type of ['pointerdown', 'keydown'])
      root.addEventListener(type, noteTarget, { capture: true, signal: this.listening.signal });
  }

  /** Breadth first, since panels, menus and dialogs sit nearer the top than the cells of a long table. */
  private sample(): void {
    const queue = [pageRoot()];
    for (const element of queue) {
      const isShown = showsItself(element);
      this.wasShown.set(element, isShown);
      if (!isShown && !element.matches('script,style,template') && !isDrawn(element)) this.hidden.push(element);
      if (element.matches(STATEFUL) && (isShown || element.localName === 'input'))
        this.states.set(element, stateOf(element));
      if (!isShown || element.matches('svg,select')) continue;
      const inner = element.shadowRoot ?? frameDocument(element);
      if (inner) this.observe(inner);
      let siblings = 0;
      for (const child of element.localName === 'details' ? element.children : childrenOf(element)) {
        if (queue.length >= SAMPLE.elements || siblings >= SAMPLE.siblings) break;
        if (!isElement(child) || isForeign(child)) continue;
        queue.push(child);
        siblings++;
      }
    }
  }

  private note(records: MutationRecord[]): void {
    const undone = new Map<Element, MutationRecord[]>();
    for (const record of records) {
      const owner = ownerOf(record);
      if (!owner) continue;
      this.touched.add(owner);
      if (record.type === 'attributes') this.noteAttribute(owner, record);
      else this.former.note(record);
      if (record.type === 'childList') this.noteChildren(owner, record);
      if (touchesText(record) && !this.oldTexts.has(owner) && this.hasRoom(this.oldTexts.size + undone.size)) {
        if (!undone.get(owner)?.push(record)) undone.set(owner, [record]);
      }
    }
    for (const [owner, own] of undone) this.oldTexts.set(owner, textBefore(owner, own));
    this.glimpses.lookSoon();
  }

  private hasRoom(size: number, limit = MOST_NOTED): boolean {
    if (size >= limit) this.overflowed = true;
    return size < limit;
  }

  private noteAttribute(element: Element, { attributeName, oldValue }: MutationRecord): void {
    if (!attributeName || !this.hasRoom(this.oldAttributes.size)) return;
    const old = this.oldAttributes.get(element) ?? new Map<string, string | null>();
    if (!old.has(attributeName)) this.oldAttributes.set(element, old.set(attributeName, oldValue));
  }

  private noteChildren(parent: Element, { addedNodes, removedNodes }: MutationRecord): void {
    const counts = this.childCounts.get(parent) ?? { added: 0, removed: 0 };
    for (const node of removedNodes) {
      if (!isElement(node) || this.added.delete(node) || this.removed.has(node)) continue;
      if (!this.hasRoom(this.removed.size) || !this.hasRoom(counts.removed++, MOST_PER_PARENT)) break;
      this.removed.set(node, parent);
    }
    for (const node of addedNodes) {
      if (!isElement(node) || this.removed.has(node)) continue;
      if (!this.hasRoom(this.added.size) || !this.hasRoom(counts.added++, MOST_PER_PARENT)) break;
      this.added.add(node);
      this.touched.add(node);
    }
    this.childCounts.set(parent, counts);
  }
}

function ownerOf({ target }: MutationRecord): Element | null {
  const node = isText(target) ? target.parentNode : target;
  return !node || isElement(node) ? node : ((node as Partial<ShadowRoot>).host ?? null);
}

function touchesText(record: MutationRecord): boolean {
  if (record.type !== 'childList') return record.type === 'characterData';
  return [...record.addedNodes].some(isText) || [...record.removedNodes].some(isText);
}

function ownText(element: Element): string {
  return textBefore(element, []);
}

/** The element's own text as it was before these records. */
function textBefore(element: Element, records: MutationRecord[]): string {
  const data = new Map<Node, string>();
  let nodes: Node[] = [...element.childNodes, ...(element.shadowRoot?.childNodes ?? [])].filter(isText);
  for (const record of records.toReversed()) {
    if (record.type === 'characterData') data.set(record.target, record.oldValue ?? '');
    const added = new Set<Node>(record.addedNodes);
    nodes = [...nodes.filter((node) => !added.has(node)), ...[...record.removedNodes].filter(isText)];
  }
  return nodes.map((node) => data.get(node) ?? node.nodeValue).join('');
}
