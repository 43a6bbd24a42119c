import { NOT_SUBMITTED } from '../../protocol/dom.ts';
import { forgetReplies, framesErrorPage } from './error-pages.ts';
import { DIALOG, isInLeaving } from './leaving.ts';
import { labelOf } from './names.ts';
import { outline } from './outline.ts';
import { PageChanges, type StateChange } from './page-changes.ts';
import { linesOf, Printer, type Line } from './print.ts';
import { mention } from './refs.ts';
import { ariaRole, LIVE_REGIONS, NAMED_BY_CONTENT } from './roles.ts';
import { clip, formatCount, quote, visibleText } from './text.ts';
import { pageRoot } from './tree.ts';
import { takeRefusals } from './validation.ts';
import { isVisible } from './visibility.ts';
import { stateOf, Watch, type State } from './watch.ts';

/** How many changes of one kind are spelled out. */
const LISTED = 6;
/** Where new content took its place, what went matters less. */
const LISTED_REPLACED = 2;
const LONGEST_TEXT = 160;
/** A budget that is enough to learn whether anything has appeared. */
const GLANCE = 100;
const MORE = '… more changed: take a snapshot';
const URGENT = `${DIALOG},output,[role=alert],[role=status]`;
const MEDIA = 'iframe,img,video,canvas';
const OPPOSITES: Record<string, string> = {
  checked: 'unchecked',
  disabled: 'enabled',
  invalid: 'valid',
  filled: 'empty',
};
/** Their loss always comes with another flag that says more. */
const IMPLIED = /^(expanded|collapsed|mixed|sorted .*)$/;

/** The flags that say what a control holds. */
const HELD = new Set(['checked', 'mixed', 'pressed', 'filled']);

let watch: Watch | undefined;
let wasBlank = false;

export function watchChanges(): void {
  watch?.stop();
  forgetReplies();
  takeRefusals();
  watch = new Watch();
  wasBlank = isBlank();
}

/** Takes what the control now holds as known, since `fill` reports it. That it turned invalid is still news. */
export function acceptState(control: Element): void {
  const before = watch?.states.get(control);
  if (!before) return;
  const { value, flags } = stateOf(control);
  before.value = value;
  before.flags = [...before.flags.filter((flag) => !HELD.has(flag)), ...flags.filter((flag) => HELD.has(flag))];
}

export function takeChanges(budget: number): string[] {
  const noted = watch;
  watch = undefined;
  if (!noted) return [];
  noted.stop();
  if (!wasBlank && isBlank()) return ['page is now blank'];
  const printer = new Printer(budget - MORE.length - 1);
  const lines = report(noted, budget, refusalLines(budget));
  const isCut = printer.print(lines.length > 0 ? lines : addressLines(noted)) !== undefined;
  return isCut ? [...printer.lines, MORE] : printer.lines;
}

/** Whether an action is being watched, and there is nothing to tell of it so far. */
export function showsNothingYet(): boolean {
  return watch !== undefined && report(watch, GLANCE, []).length === 0;
}

/** Whether the page's address is another than when the action began. */
export function hasNewAddress(): boolean {
  return watch !== undefined && watch.address !== location.href;
}

function isBlank(): boolean {
  const entries = outline(pageRoot(), { budget: 1, options: 0, unfolds: () => true });
  return linesOf(entries).length === 0 && !visibleText(pageRoot(), 1) && !pageRoot().querySelector('img,svg');
}

const say = (node: Node, write: () => string): Line => ({ depth: 0, node, write });
const isClosing = (element: Element): boolean =>
  isVisible(element) && isInLeaving(element) && element.checkVisibility({ opacityProperty: true });
const isUrgent = (element: Element): boolean => element.matches(URGENT) || element.querySelector(URGENT) !== null;

/** Alerts and dialogs first, then the one-line changes, and last the outlines that may fill the budget. */
function report(noted: Watch, budget: number, refusals: Line[]): Line[] {
  const changes = new PageChanges(noted);
  const list = <Item>(items: Item[], verb: string, linesFor: (item: Item) => Line[], most = LISTED): Line[] => {
    const lines: Line[] = [];
    let listed = 0;
    for (const [index, item] of items.entries()) {
      const rest = items.length - index;
      if (listed >= most && rest > 1) {
        return [
          ...lines,
          say(document, () => `… ${noted.overflowed ? 'at least ' : ''}${formatCount(rest)} more ${verb}`),
        ];
      }
      const own = linesFor(item);
      if (own.length > 0) listed++;
      lines.push(...own);
    }
    return lines;
  };
  const arrivals = (elements: Element[]): Line[] =>
    list(elements, 'appeared', (element) => appearedLines(element, budget));
  const appeared = inPageOrder([...changes.appeared]);
  const reworded = [...changes.reworded];
  const urgent = new Set(
    appeared.filter(
      (element) => isUrgent(element) && (element.querySelector(DIALOG) ?? !element.querySelector('h1,h2,form')),
    ),
  );
  const lasting = [
    ...list(reworded.filter(isUrgent), 'texts changed', rewordedLines),
    ...arrivals([...urgent]),
    ...list(
      reworded.filter((element) => !isUrgent(element)),
      'texts changed',
      rewordedLines,
    ),
    ...list(changes.states(), 'controls changed', stateLines),
    ...(document.title === noted.title ? [] : [say(document, () => `title now ${quote(document.title)}`)]),
    ...list([...changes.reordered], 'reordered', reorderedLines),
    ...list(changes.goneAsTheyWere(), 'gone', goneLines, appeared.length > urgent.size ? LISTED_REPLACED : LISTED),
    ...arrivals(appeared.filter((element) => !urgent.has(element))),
  ];
  // Beside a lasting change, a passing "Loading…" is no news.
  const passed = changes.passed().filter(({ isMessage }) => isMessage || lasting.length === 0);
  const passing = list(
    passed,
    'came and went',
    ({ element, role, text }) => [
      say(
        element,
        () =>
          `came and ${isClosing(element) ? 'is closing' : 'went'}: ${role ? `${role} ` : ''}${quote(text, LONGEST_TEXT)}`,
      ),
    ],
    LISTED_REPLACED,
  );
  const lines = [...refusals, ...passing, ...lasting];
  return lines.length > 0 ? lines : list([...changes.gone.keys()], 'gone', goneMediaLines);
}

function refusalLines(budget: number): Line[] {
  const { blocked, reported } = takeRefusals();
  return [
    blocked.length > 0 && `${NOT_SUBMITTED}: ${blocked.join('; ')}`,
    reported.length > 0 && `the browser says what is invalid: ${reported.join('; ')}`,
  ].flatMap((text) => (text ? say(document, () => clip(text, budget - MORE.length - 20)) : []));
}

/** A new query or fragment is worth a line only where nothing else changed. */
function addressLines({ address }: Watch): Line[] {
  const { href, pathname, search, hash } = location;
  const isNew = href.replace(/#$/, '') !== address.replace(/#$/, '');
  return isNew ? [say(document, () => `only the address changed, to ${quote(pathname + search + hash)}`)] : [];
}

/** Vue inserts a list's new items last first. Only siblings change places: to compare positions is slow in a long list. */
function inPageOrder(elements: Element[]): Element[] {
  const all = new Set(elements);
  const parents = new Set(elements.map(({ parentNode }) => parentNode));
  return [...parents].flatMap((parent) => Array.from(parent?.children ?? []).filter((child) => all.has(child)));
}

function appearedLines(element: Element, budget: number): Line[] {
  if (framesErrorPage(element)) return [say(element, () => "appeared: the server's error page, in a frame")];
  const [first, ...rest] = linesOf(outline(element, { budget, options: 8 }));
  if (!first) return [];
  const isOneTree = rest.every((line) => line.depth > 0 || line.isStop);
  if (isOneTree) return [{ ...first, write: () => `appeared: ${first.write().replace(/^- /, '')}` }, ...rest];
  return [say(element, () => 'appeared:'), ...[first, ...rest].map((line) => ({ ...line, depth: line.depth + 1 }))];
}

function stateLines({ element, before, after }: StateChange): Line[] {
  const change = difference(before, after);
  if (before.label && after.label && after.label !== before.label) {
    const old = `${ariaRole(element) ?? element.localName} ${quote(before.label, 60)}`;
    return [say(element, () => `${old} now ${[quote(after.label ?? '', 60), change].filter(Boolean).join(', ')}`)];
  }
  return change ? [say(element, () => `${labelOf(element)} now ${change}`)] : [];
}

function difference(before: State, after: State): string {
  const gained = after.flags.filter((flag) => !before.flags.includes(flag));
  const lost = before.flags.filter((flag) => !after.flags.includes(flag) && !(gained.length > 0 && IMPLIED.test(flag)));
  const parts = [...gained, ...lost.map((flag) => OPPOSITES[flag] ?? `not ${flag}`)];
  if (after.value !== undefined && after.value !== before.value)
    parts.unshift(after.value ? `= ${quote(after.value)}` : 'empty');
  return parts.join(', ');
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
  // A dialog usually leaves inside a backdrop that has no role.
  const dialog = ariaRole(element) ? null : element.querySelector('dialog[open],[role=dialog],[role=alertdialog]');
  const subject = dialog ?? element;
  const role = ariaRole(subject);
  const label = role ? labelOf(subject) : '';
  const verb = isClosing(element) ? 'closing' : 'gone';
  if (label.includes('"')) return [say(subject, () => `${verb}: ${label}`)];
  const text = visibleText(subject, 60);
  return text ? [say(subject, () => `${verb}: ${role ? `${role} ` : ''}${quote(text, 60)}`)] : [];
}

/** What has no text is worth a line only where nothing else changed, as when a lightbox closes. */
function goneMediaLines(element: Element): Line[] {
  const media = element.matches(MEDIA) ? element : element.querySelector(MEDIA);
  return media ? [say(media, () => `gone: ${media.localName}`)] : [];
}
