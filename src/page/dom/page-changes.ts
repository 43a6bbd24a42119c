// Sorts what a Watch noted into what a person would have seen happen.
import { copyWith, hasTellingChange, type OldAttributes } from './former.ts';
import type { Glimpse } from './glimpses.ts';
import { isInLeaving } from './leaving.ts';
import { ariaRole, LIVE_REGIONS } from './roles.ts';
import { collapse, isInline, visibleText } from './text.ts';
import { closest, isElement, isForeign, isInPage, isTag, parentOf } from './tree.ts';
import { isReordered, isSameList, pairUp, type Exchange, type Pairing } from './twins.ts';
import { isExposed, isVisible } from './visibility.ts';
import { showsItself, STATEFUL, stateOf, type State, type Watch } from './watch.ts';

/** The most text that a status, a button or a row may hold and still be quoted as a whole. */
const LONGEST_WHOLE = 320;
/** The most text that is gathered around a bare number to give it a meaning. */
const LONGEST_PHRASE = 80;

export interface StateChange {
  element: Element;
  before: State;
  after: State;
}

/** How much of what stands in its place is searched for a text that went. */
const SEARCHED = 20_000;
/** Pairs of what went and what came in one place. More are items, not lists. */
const MOST_COMPARED = 100;

const isUnseen = (element: Element): boolean => isForeign(element) || element.matches('script,style,link,template');
const isThere = (element: Element): boolean => isExposed(element) && !isInLeaving(element);

const isApp = (element: Element): boolean =>
  !closest(element, (ancestor) => isForeign(ancestor) || isTag(ancestor, 'head'));

export class PageChanges {
  readonly appeared = new Set<Element>();
  /** Each with the element that it was in. */
  readonly gone = new Map<Element, Element | null>();
  readonly reordered = new Set<Element>();
  readonly reworded = new Set<Element>();
  private readonly twins: Pairing['twins'] = new Map();
  /** What has changed in these is only that they stand for another item. */
  private readonly reused = new Set<Element>();
  private readonly touched: Set<Node>;

  constructor(private readonly watch: Watch) {
    this.touched = watch.former.touched();
    this.sortElements();
    this.dropRedrawn();
    this.sortTexts();
  }

  /** The controls that were there before and after, changed or not. */
  states(): StateChange[] {
    const { states, oldAttributes } = this.watch;
    const inherited = this.statesOfTwins();
    const ownState = (element: Element): State | undefined =>
      this.isInReused(element) ? undefined : (states.get(element) ?? stateBefore(element, oldAttributes.get(element)));
    return [...new Set([...states.keys(), ...oldAttributes.keys(), ...inherited.keys()])].flatMap((element) => {
      const before = isInPage(element) && (inherited.get(element) ?? ownState(element));
      if (!before) return [];
      const after = stateOf(element);
      if (JSON.stringify(before) === JSON.stringify(after) || !isApp(element) || this.isInAppeared(element)) return [];
      const isShown =
        isExposed(element) ||
        (element.matches('[type=checkbox],[type=radio],[type=file]') && !element.matches('[aria-hidden=true]'));
      return isShown ? [{ element, before, after }] : [];
    });
  }

  /** What has gone, with the text that it had at first: a "No results" may have said "Loading" before it went. */
  goneAsTheyWere(): Element[] {
    const { former } = this.watch;
    return [...this.gone.keys()].map((one) => (this.touched.has(one) && !isInPage(one) ? former.copyOf(one) : one));
  }

  /** What was shown in between and is not there now, each text once. */
  passed(): (Glimpse & { element: Element })[] {
    const { glimpses, added, wasShown } = this.watch;
    const passed = [...glimpses].flatMap(([element, glimpse]) => {
      const isNew = added.has(element) || wasShown.get(element) === false || !this.watch.oldTexts.has(element);
      const text = isThere(element) && showsItself(element) && visibleText(element, 1);
      if (text && (isNew || this.watch.isReworded(element))) return [];
      // An element that was replaced by its like has not gone.
      const isReplaced =
        !isInPage(element) &&
        glimpse.parent !== null &&
        isVisible(glimpse.parent) &&
        visibleText(glimpse.parent, SEARCHED).includes(glimpse.text.replace(/…$/, ''));
      return isReplaced ? [] : [{ ...glimpse, element }];
    });
    return passed.filter(({ text }, index) => passed.findIndex((other) => other.text.includes(text)) === index);
  }

  /** For each control in a twin, the state that its counterpart had. */
  private statesOfTwins(): Map<Element, State> {
    const { former, states } = this.watch;
    const controlsOf = (item: Element): Element[] =>
      [item, ...item.querySelectorAll(STATEFUL)].filter((element) => element.matches(STATEFUL));
    const inherited = new Map<Element, State>();
    for (const [element, twin] of this.twins) {
      const [controls, olds] = [controlsOf(element), controlsOf(twin)];
      for (const [index, control] of controls.length === olds.length ? controls.entries() : []) {
        const old = olds[index];
        const state = old?.localName === control.localName && states.get(former.originalOf(old));
        if (state) inherited.set(control, state);
      }
    }
    return inherited;
  }

  private isInReused(element: Element | null): boolean {
    return this.reused.size > 0 && closest(element, (ancestor) => this.reused.has(ancestor)) !== undefined;
  }

  private isInAppeared(element: Element | null): boolean {
    return closest(element, (ancestor) => this.appeared.has(ancestor)) !== undefined;
  }

  private sortElements(): void {
    const { added, removed, wasShown } = this.watch;
    const unshown = [...removed.keys()].filter((element) => wasShown.get(element) === false);
    // A new element at no opacity is about to fade in, unless it only stands for one that waited so.
    const waits = (element: Element): boolean =>
      unshown.some((old) => old.isEqualNode(element) && !showsItself(element));
    for (const element of added) if (isThere(element) && !waits(element)) this.appeared.add(element);
    for (const [element, before] of this.visibilityBefore()) {
      if (!isInPage(element) || showsItself(element) === before) continue;
      if (before) this.gone.set(element, parentOf(element));
      else if (isThere(element)) this.appeared.add(element);
    }
    for (const [element, parent] of removed) {
      if (wasShown.get(element) === false) continue;
      if (!isInPage(element)) this.gone.set(element, parent);
      else if (parentOf(element) === parent) this.reordered.add(parent);
      else if (isThere(element)) this.appeared.add(element);
      else this.gone.set(element, parent);
    }
    for (const element of this.appeared) {
      if (!isApp(element) || this.isInAppeared(parentOf(element))) this.appeared.delete(element);
    }
    const isReportable = (parent: Element | null): boolean =>
      parent !== null &&
      isVisible(parent) &&
      isApp(parent) &&
      !this.isInAppeared(parent) &&
      !closest(parent, (ancestor) => this.gone.has(ancestor));
    const verdicts = new Map([...new Set(this.gone.values())].map((parent) => [parent, isReportable(parent)]));
    for (const [element, parent] of this.gone) {
      if (!verdicts.get(parent) || isUnseen(element)) this.gone.delete(element);
    }
    for (const parent of this.reordered) if (!isReportable(parent)) this.reordered.delete(parent);
  }

  /** The sample, and for elements outside it, what their old attributes tell. */
  private visibilityBefore(): Map<Element, boolean> {
    const before = new Map(this.watch.wasShown);
    const hides = (name: string, value: string | null): boolean => {
      if (value === null) return false;
      if (name === 'style') return /display:\s*none|visibility:\s*hidden/.test(value);
      return (
        name === 'hidden' || (name === 'class' && /(^|\s)(hidden|hide|d-none|is-hidden|invisible)(\s|$)/.test(value))
      );
    };
    for (const [element, old] of this.watch.oldAttributes) {
      if (before.has(element)) continue;
      const flipped = [...old].find(([name, value]) => hides(name, value) !== hides(name, element.getAttribute(name)));
      if (flipped) before.set(element, !hides(...flipped));
      else if (isTag(element, 'dialog') && old.has('open')) before.set(element, old.get('open') !== null);
    }
    return before;
  }

  /** An element that was replaced by its like has not changed for anyone who looks at the page. */
  private dropRedrawn(): void {
    const exchanges = new Map<Element, Exchange>();
    const at = (parent: Element | null): Exchange => {
      const exchange = (parent && exchanges.get(parent)) ?? { gone: [], appeared: [] };
      if (parent) exchanges.set(parent, exchange);
      return exchange;
    };
    for (const [element, parent] of this.gone) at(parent).gone.push(element);
    for (const element of this.appeared) at(parentOf(element)).appeared.push(element);
    const oldLists = new Map<Element, Element>();
    // The loop also comes to the lists that it adds.
    for (const [parent, exchange] of exchanges) {
      this.accept(parent, pairUp(parent, exchange, this.watch.former, this.touched), oldLists.get(parent));
      const gone = exchange.gone.filter((element) => this.gone.has(element));
      const appeared = exchange.appeared.filter((element) => this.appeared.has(element));
      for (const fresh of gone.length * appeared.length <= MOST_COMPARED ? appeared : []) {
        const old = gone.find((one) => this.gone.has(one) && isSameList(one, fresh));
        if (!old) continue;
        oldLists.set(fresh, old);
        exchanges.set(fresh, this.open(old, fresh));
      }
    }
    if (this.reused.size === 0) return;
    for (const element of this.appeared) if (this.isInReused(parentOf(element))) this.appeared.delete(element);
    for (const [element, parent] of this.gone) if (this.isInReused(parent)) this.gone.delete(element);
    for (const element of this.twins.keys()) if (this.isInReused(parentOf(element))) this.twins.delete(element);
    for (const parent of this.reordered) if (this.isInReused(parent)) this.reordered.delete(parent);
  }

  private accept(parent: Element, { twins, reused }: Pairing, oldParent: Element | undefined): void {
    const { former } = this.watch;
    const wasGone = [...twins.values()].map((twin) => former.originalOf(twin));
    const [first] = twins.keys();
    if (first?.parentNode) {
      const inOrder = new Set(wasGone);
      const before = former.isKnown
        ? former.childrenOf(oldParent ?? first.parentNode)
        : [...this.gone.keys()].filter((element) => inOrder.has(element));
      const twinOf = (child: Element): Node =>
        twins.has(child) ? former.originalOf(twins.get(child) ?? child) : (reused.get(child) ?? child);
      if (isReordered(first.parentNode.children, before, twinOf)) this.reordered.add(parent);
    }
    for (const element of wasGone) this.gone.delete(element);
    for (const [element, twin] of twins) {
      this.appeared.delete(element);
      this.twins.set(element, twin);
    }
    const shown = new Set(twins.values());
    for (const [element, copy] of reused) {
      this.reused.add(element);
      if (!twins.has(element)) this.appeared.add(element);
      if (!shown.has(copy)) this.gone.set(copy, parent);
    }
  }

  /** Puts their children in the place of a list and its successor. */
  private open(old: Element, fresh: Element): Exchange {
    const { former, wasShown } = this.watch;
    const children = former.childrenOf(old).filter(isElement);
    const gone = children.filter((child) => wasShown.get(child) !== false && !isInPage(child) && !isUnseen(child));
    const appeared = [...fresh.children].filter(
      (child) => isThere(child) && showsItself(child) && isApp(child) && !wasShown.get(child),
    );
    this.gone.delete(old);
    this.appeared.delete(fresh);
    for (const child of gone) this.gone.set(child, fresh);
    for (const child of appeared) this.appeared.add(child);
    return { gone, appeared };
  }

  private sortTexts(): void {
    for (const element of this.watch.oldTexts.keys()) {
      if (!this.watch.isReworded(element) || element.matches('textarea,option') || this.isInReused(element)) continue;
      if (isThere(element) && isApp(element) && !this.isInAppeared(element)) this.reworded.add(holderOf(element));
    }
    // What comes and goes inside a status or a button is a change of its text.
    const absorb = (element: Element, parent: Element | null): boolean => {
      const holder = closest(parent, isReadWhole);
      if (!holder || element.querySelector('a,button,input') || element.matches('a,button,input')) return false;
      if (element.textContent.trim()) this.reworded.add(holder);
      return true;
    };
    for (const element of this.appeared) if (absorb(element, parentOf(element))) this.appeared.delete(element);
    for (const [element, parent] of this.gone) if (absorb(element, parent)) this.gone.delete(element);
    for (const holder of this.reworded)
      if (holder.closest('[contenteditable=true],[contenteditable=""],[role=combobox]')) this.reworded.delete(holder);
  }
}

/** For an element outside the sample: the state of a detached copy that has its old attributes. */
function stateBefore(element: Element, old: OldAttributes | undefined): State | undefined {
  if (!hasTellingChange(old) || !ariaRole(element)) return undefined;
  return { ...stateOf(copyWith(element, old)), value: stateOf(element).value };
}

function isReadWhole(element: Element): boolean {
  const role = ariaRole(element) ?? '';
  const isSpoken = LIVE_REGIONS.has(role) || ['button', 'link', 'heading', 'tab'].includes(role);
  return isSpoken && role !== 'log' && element.textContent.length <= LONGEST_WHOLE;
}

/** The element whose text is quoted for a change in this one: enough that a bare number has a meaning. */
function holderOf(element: Element): Element {
  const named = closest(
    element,
    (ancestor) =>
      isReadWhole(ancestor) || (ancestor.matches('tr,li,[role=row]') && ancestor.textContent.length <= LONGEST_WHOLE),
  );
  if (named) return named;
  let holder = element;
  for (let parent = parentOf(holder); parent && !isTag(parent, 'body'); parent = parentOf(holder)) {
    const isFragment = isInline(holder, getComputedStyle(holder)) || !/\p{L}{2}/u.test(holder.textContent);
    if (!isFragment || collapse(parent.textContent).length > LONGEST_PHRASE) break;
    holder = parent;
  }
  return holder;
}
