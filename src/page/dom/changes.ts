import { labelOf } from './names.ts';
import { outline } from './outline.ts';
import { linesOf, Printer, type Line } from './print.ts';
import { mention } from './refs.ts';
import { ariaRole, DIALOGS, LIVE_REGIONS, NAMED_BY_CONTENT } from './roles.ts';
import { collapse, formatCount, isInline, quote, visibleText } from './text.ts';
import { closest, isForeign, isInPage, isTag, pageRoot, parentOf } from './tree.ts';
import { isExposed, isVisible } from './visibility.ts';
import { ownText, showsItself, stateOf, Watch, type State } from './watch.ts';

/** How many changes of one kind are spelled out. */
const LISTED = 6;
const LONGEST_TEXT = 160;
const OPPOSITES: Record<string, string> = {
  checked: 'unchecked',
  disabled: 'enabled',
  invalid: 'valid',
  filled: 'empty',
};
/** Their loss always comes with another flag that says more. */
const IMPLIED = /^(expanded|collapsed|mixed|sorted .*)$/;

let watch: Watch | undefined;
let wasBlank = false;

export function watchChanges(): void {
  watch?.stop();
  watch = new Watch();
  wasBlank = isBlank();
}

/** Takes the control's present state as known: `fill` has reported it. */
export function acceptState(control: Element): void {
  watch?.states.set(control, stateOf(control));
}

export function takeChanges(budget: number): string[] {
  const noted = watch;
  watch = undefined;
  if (!noted) return [];
  noted.stop();
  if (!wasBlank && isBlank()) return ['page is now blank'];
  const printer = new Printer(budget - MORE.length - 1);
  const isCut = printer.print(new Report(noted, budget).lines()) !== undefined;
  return isCut ? [...printer.lines, MORE] : printer.lines;
}

const MORE = '… more changed: take a snapshot';

function isBlank(): boolean {
  return (
    linesOf(outline(pageRoot(), { budget: 1, options: 0, unfolds: () => true })).length === 0 &&
    !visibleText(pageRoot(), 1)
  );
}

const say = (node: Node, write: () => string): Line => ({ depth: 0, node, write });
const isApp = (element: Element): boolean =>
  !closest(element, (ancestor) => isForeign(ancestor) || isTag(ancestor, 'head'));
const isUrgent = (element: Element): boolean => {
  const urgent = 'dialog,[role=dialog],[role=alertdialog],[role=alert],[role=status]';
  return element.matches(urgent) || element.querySelector(urgent) !== null;
};

class Report {
  private readonly appeared = new Set<Element>();
  /** Each with the element that it was in. */
  private readonly gone = new Map<Element, Element | null>();
  private readonly reordered = new Set<Element>();
  private readonly reworded = new Set<Element>();

  constructor(
    private readonly watch: Watch,
    private readonly budget: number,
  ) {
    this.sortElements();
    this.dropRerendered();
    this.sortTexts();
  }

  lines(): Line[] {
    const appeared = [...this.appeared].sort((a, b) => Number(isUrgent(b)) - Number(isUrgent(a)));
    const title =
      document.title === this.watch.title ? [] : [say(document, () => `title now ${quote(document.title)}`)];
    const reworded = [...this.reworded].sort((a, b) => Number(isUrgent(b)) - Number(isUrgent(a)));
    const arrivals = this.list(appeared, 'appeared', (element) => this.appearedLines(element));
    const isArrivalFirst = appeared[0] !== undefined && isUrgent(appeared[0]) && arrivals.length <= LISTED;
    return [
      ...(isArrivalFirst ? arrivals : []),
      ...this.list(reworded, 'texts changed', rewordedLines),
      ...this.list(this.stateChanges(), 'controls changed', (line) => [line]),
      ...title,
      ...this.list([...this.reordered], 'reordered', reorderedLines),
      ...this.list([...this.gone.keys()], 'gone', goneLines, this.appeared.size > 0 ? 3 : LISTED),
      ...(isArrivalFirst ? [] : arrivals),
    ];
  }

  /** The lines of the first few items that have any, then a count of the rest. */
  private list<Item>(items: Item[], verb: string, linesFor: (item: Item) => Line[], most = LISTED): Line[] {
    const lines: Line[] = [];
    let listed = 0;
    for (const [index, item] of items.entries()) {
      const rest = items.length - index;
      if (listed >= most && rest > 1) {
        return [
          ...lines,
          say(document, () => `… ${this.watch.overflowed ? 'at least ' : ''}${formatCount(rest)} more ${verb}`),
        ];
      }
      const own = linesFor(item);
      if (own.length > 0) listed++;
      lines.push(...own);
    }
    return lines;
  }

  private isInAppeared(element: Element | null): boolean {
    return closest(element, (ancestor) => this.appeared.has(ancestor)) !== undefined;
  }

  private sortElements(): void {
    const { added, removed, wasShown } = this.watch;
    for (const element of added) if (isExposed(element)) this.appeared.add(element);
    for (const [element, before] of this.visibilityBefore()) {
      if (!isInPage(element) || showsItself(element) === before) continue;
      if (before) this.gone.set(element, parentOf(element));
      else if (isExposed(element)) this.appeared.add(element);
    }
    for (const [element, parent] of removed) {
      if (wasShown.get(element) === false) continue;
      if (!isInPage(element)) this.gone.set(element, parent);
      else if (parentOf(element) === parent) this.reordered.add(parent);
      else if (isExposed(element)) this.appeared.add(element);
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
    for (const [element, old] of this.watch.oldTexts) {
      if (collapse(old) === collapse(ownText(element)) || element.matches('textarea,option')) continue;
      if (isExposed(element) && isApp(element) && !this.isInAppeared(element)) this.reworded.add(holderOf(element));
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

  private stateChanges(): Line[] {
    const { states, oldAttributes } = this.watch;
    const lines: Line[] = [];
    for (const element of new Set([...states.keys(), ...oldAttributes.keys()])) {
      if (!isInPage(element)) continue;
      const before = states.get(element) ?? stateBefore(element, oldAttributes.get(element));
      const change = before && difference(before, stateOf(element));
      if (!change || !isApp(element) || this.isInAppeared(element)) continue;
      if (isVisible(element) || element.matches('[type=checkbox],[type=radio],[type=file]'))
        lines.push(say(element, () => `${labelOf(element)} now ${change}`));
    }
    return lines;
  }

  private appearedLines(element: Element): Line[] {
    const [first, ...rest] = linesOf(outline(element, { budget: this.budget, options: 8 }));
    if (!first) return [];
    const isOneTree = rest.every((line) => line.depth > 0);
    if (isOneTree) return [{ ...first, write: () => `appeared: ${first.write()}` }, ...rest];
    return [say(element, () => 'appeared:'), ...[first, ...rest].map((line) => ({ ...line, depth: line.depth + 1 }))];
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

function difference(before: State, after: State): string {
  const gained = after.flags.filter((flag) => !before.flags.includes(flag));
  const lost = before.flags.filter((flag) => !after.flags.includes(flag) && !(gained.length > 0 && IMPLIED.test(flag)));
  const parts = [...gained, ...lost.map((flag) => OPPOSITES[flag] ?? `not ${flag}`)];
  if (after.value !== undefined && after.value !== before.value)
    parts.unshift(after.value ? `= ${quote(after.value)}` : 'empty');
  if (before.label && after.label !== before.label) parts.push(`renamed from ${quote(before.label, 60)}`);
  return parts.join(', ');
}

function isReadWhole(element: Element): boolean {
  const role = ariaRole(element) ?? '';
  const isSpoken = LIVE_REGIONS.has(role) || ['button', 'link', 'heading', 'tab'].includes(role);
  return isSpoken && role !== 'log' && element.textContent.length <= 2 * LONGEST_TEXT;
}

/** The element whose text is quoted for a change in this one: enough that a bare number has a meaning. */
function holderOf(element: Element): Element {
  const named = closest(
    element,
    (ancestor) =>
      isReadWhole(ancestor) ||
      (ancestor.matches('tr,li,[role=row]') && ancestor.textContent.length <= 2 * LONGEST_TEXT),
  );
  if (named) return named;
  let holder = element;
  for (let parent = parentOf(holder); parent && !isTag(parent, 'body'); parent = parentOf(holder)) {
    const isFragment = isInline(holder, getComputedStyle(holder)) || !/\p{L}{2}/u.test(holder.textContent);
    if (!isFragment || collapse(parent.textContent).length > LONGEST_TEXT / 2) break;
    holder = parent;
  }
  return holder;
}

function rewordedLines(holder: Element): Line[] {
  const role = ariaRole(holder);
  const text = visibleText(holder, LONGEST_TEXT);
  const isLabelled = holder.matches('[aria-label],[aria-labelledby]');
  const subject = isLabelled
    ? labelOf(holder)
    : role && (NAMED_BY_CONTENT.has(role) || LIVE_REGIONS.has(role) || role === 'listitem')
      ? role
      : 'text';
  if (!text && subject === 'text') return [say(holder, () => `${mention(holder)} now empty`)];
  return [say(holder, () => `${subject} now ${text ? quote(text, LONGEST_TEXT) : 'empty'}`)];
}

function reorderedLines(parent: Element): Line[] {
  const first = [...parent.children].find(isVisible);
  return first ? [say(parent, () => `reordered: ${labelOf(first)} is now first`)] : [];
}

function goneLines(element: Element): Line[] {
  const dialog = [...element.querySelectorAll('dialog[open],[role=dialog],[role=alertdialog]')].find((inner) =>
    DIALOGS.has(ariaRole(inner) ?? ''),
  );
  const subject = dialog ?? element;
  const role = ariaRole(subject);
  const label = role ? labelOf(subject) : '';
  if (label.includes('"')) return [say(subject, () => `gone: ${label}`)];
  const text = visibleText(subject, 60);
  return text ? [say(subject, () => `gone: ${role ? `${role} ` : ''}${quote(text, 60)}`)] : [];
}
