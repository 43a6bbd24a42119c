// Sorts what a Watch noted into what a person would have seen happen.
import type { Glimpse } from './glimpses.ts';
import { isInLeaving } from './leaving.ts';
import { ariaRole, LIVE_REGIONS } from './roles.ts';
import { collapse, isInline, visibleText } from './text.ts';
import { closest, isForeign, isInPage, isTag, parentOf } from './tree.ts';
import { isExposed, isVisible } from './visibility.ts';
import { showsItself, stateOf, type State, type Watch } from './watch.ts';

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
const isThere = (element: Element): boolean => isExposed(element) && !isInLeaving(element);

const isApp = (element: Element): boolean =>
  !closest(element, (ancestor) => isForeign(ancestor) || isTag(ancestor, 'head'));

export class PageChanges {
  readonly appeared = new Set<Element>();
  /** Each with the element that it was in. */
  readonly gone = new Map<Element, Element | null>();
  readonly reordered = new Set<Element>();
  readonly reworded = new Set<Element>();

  constructor(private readonly watch: Watch) {
    this.sortElements();
    this.dropRerendered();
    this.sortTexts();
  }

  /** The controls that were there before and after, changed or not. */
  states(): StateChange[] {
    const { states, oldAttributes } = this.watch;
    return [...new Set([...states.keys(), ...oldAttributes.keys()])].flatMap((element) => {
      const before = isInPage(element) && (states.get(element) ?? stateBefore(element, oldAttributes.get(element)));
      if (!before) return [];
      const after = stateOf(element);
      if (JSON.stringify(before) === JSON.stringify(after) || !isApp(element) || this.isInAppeared(element)) return [];
      const isShown =
        isExposed(element) ||
        (element.matches('[type=checkbox],[type=radio],[type=file]') && !element.matches('[aria-hidden=true]'));
      return isShown ? [{ element, before, after }] : [];
    });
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

  private isInAppeared(element: Element | null): boolean {
    return closest(element, (ancestor) => this.appeared.has(ancestor)) !== undefined;
  }

  private sortElements(): void {
    const { added, removed, wasShown } = this.watch;
    for (const element of added) if (isThere(element)) this.appeared.add(element);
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
      if (!verdicts.get(parent) || isForeign(element) || element.matches('script,style,link,template'))
        this.gone.delete(element);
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
  private dropRerendered(): void {
    const keyOf = (element: Element): string =>
      `${element.localName} ${element.childElementCount} ${element.textContent}`;
    const replaced = new Map<string, Element[]>();
    const positions = new Map([...this.gone.keys()].map((element, index) => [element, index]));
    for (const element of this.gone.keys()) {
      if (!isInPage(element) && !replaced.get(keyOf(element))?.push(element)) replaced.set(keyOf(element), [element]);
    }
    let lastPosition = -1;
    for (const element of replaced.size > 0 ? this.appeared : []) {
      const parent = parentOf(element);
      const twins = replaced.get(keyOf(element)) ?? [];
      const index = twins.findIndex(
        (twin) => this.gone.get(twin) === parent && (element.textContent.trim() || twin.isEqualNode(element)),
      );
      const [twin] = index < 0 ? [] : twins.splice(index, 1);
      if (!twin || !parent) continue;
      const position = positions.get(twin) ?? 0;
      if (position < lastPosition && twin.localName === element.previousElementSibling?.localName)
        this.reordered.add(parent);
      lastPosition = position;
      this.appeared.delete(element);
      this.gone.delete(twin);
    }
  }

  private sortTexts(): void {
    for (const element of this.watch.oldTexts.keys()) {
      if (!this.watch.isReworded(element) || element.matches('textarea,option')) continue;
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
function stateBefore(element: Element, old: Map<string, string | null> | undefined): State | undefined {
  const changed = [...(old ?? [])].filter(([name]) => /^(aria-[a-z]+|disabled|readonly|required)$/.test(name));
  if (changed.length === 0 || !ariaRole(element)) return undefined;
  // A document without a window runs no custom element's constructor and loads nothing.
  const copy = document.implementation.createHTMLDocument().importNode(element);
  for (const [name, value] of changed) {
    if (value === null) copy.removeAttribute(name);
    else copy.setAttribute(name, value);
  }
  return { ...stateOf(copy), value: stateOf(element).value };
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
