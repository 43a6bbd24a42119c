import type { Snapshot, SnapshotRequest } from '../../protocol/dom.ts';
import { isUsable } from './find.ts';
import { isCard } from './fold.ts';
import { outline } from './outline.ts';
import { linesOf, Printer, type Line } from './print.ts';
import { mention } from './refs.ts';
import { ariaRole, DIALOGS, isRole, ITEMS, LANDMARKS, TABLES } from './roles.ts';
import { elementsWithRole, elementsWithText, rankByName, type Scopes } from './search.ts';
import { valueOf } from './states.ts';
import { formatCount, quote, textPattern } from './text.ts';
import { closest, contains, isTag, lineage, parentOf, queryAll, scopesUnder } from './tree.ts';

const NAMING_ATTRIBUTES = ['aria-label', 'placeholder', 'alt', 'title'];
/** The most text and elements that a match's surroundings may hold. */
const CONTEXT = { text: 400, elements: 40 };

function matchesOf(query: string, pattern: RegExp, scopes: Scopes): Element[] {
  const [, role, name] = /^([a-z]+) "(.+)"$/.exec(query) ?? [];
  if (role && name && isRole(role)) return rankByName(role, name, scopes).flat();
  const isInAttributes = (element: Element): boolean =>
    NAMING_ATTRIBUTES.some((attribute) => pattern.test(element.getAttribute(attribute) ?? '')) ||
    (element.matches('input,textarea') && pattern.test(valueOf(element, undefined) ?? '')) ||
    (element.matches('input[type=submit],input[type=button]') && pattern.test(element.getAttribute('value') ?? ''));
  const css = `${NAMING_ATTRIBUTES.map((attribute) => `[${attribute}]`).join()},input,textarea`;
  const word = query.toLowerCase();
  const found = [
    ...elementsWithText(pattern, scopes),
    ...queryAll(css, scopes).filter(isInAttributes),
    ...(isRole(word) ? elementsWithRole(word, scopes) : []),
  ];
  return [...new Set(found.map(standsFor))];
}

/** A match in a label, an option or the inside of a button is a match of the control. */
function standsFor(element: Element): Element {
  const holder = element.closest('label,select,button,a[href],svg') ?? element;
  return isTag(holder, 'label') ? (holder.control ?? element) : holder;
}

function isSmall(element: Element): boolean {
  if (element.childElementCount > CONTEXT.elements || element.querySelectorAll('*').length > CONTEXT.elements)
    return false;
  return element.textContent.replaceAll(/\s+/g, ' ').length <= CONTEXT.text;
}

function isSection(element: Element): boolean {
  const role = ariaRole(element) ?? '';
  return LANDMARKS.has(role) || DIALOGS.has(role) || TABLES.has(role) || role === 'iframe';
}

/** The row, item, card or small form around a match: what the agent needs in order to act on it. */
function contextOf(match: Element): Element {
  const row = match.closest('tr,[role=row]');
  if (row && !row.querySelector('table')) return row;
  const item = match.closest('li,article,[role=listitem],[role=article]');
  if (item && isSmall(item)) return item;
  let context = match;
  for (const ancestor of lineage(parentOf(match))) {
    if (isTag(ancestor, 'body') || ITEMS.has(ariaRole(context) ?? '') || isSection(context)) break;
    if (isCard(context) || ariaRole(ancestor) === 'main' || !isSmall(ancestor)) break;
    context = ancestor;
  }
  return context;
}

/** Where the matches that follow are; for a table, with the headings of its columns. */
function sectionLines(section: Element, context: Element): Line[] {
  const isTable = TABLES.has(ariaRole(section) ?? '');
  const header = isTable ? section.querySelector('th,[role=columnheader]')?.closest('tr,[role=row]') : undefined;
  const isColumns = header && header !== context && !header.querySelector('td');
  const columns = isColumns ? linesOf(outline(header, { budget: CONTEXT.text, options: 0 }), 1) : [];
  return [{ depth: 0, node: section, write: () => `in ${mention(section)}:` }, ...columns];
}

export function querySnapshot(root: Element, query: string, request: SnapshotRequest, skipped: number): Snapshot {
  const focus = textPattern(query);
  const all = matchesOf(query, focus, scopesUnder(root));
  const matches = all.filter(isUsable);
  if (matches.length === 0) {
    const hidden = all.length > 0 ? ` (${formatCount(all.length)} hidden)` : '';
    return { text: `nothing visible matches ${quote(query)}${hidden}`, matches: 0, closedFrames: [] };
  }
  const printer = new Printer(request.budget);
  const printed: Element[] = [];
  let lastSection: Element | undefined;
  let next = skipped;
  for (const match of matches.slice(skipped)) {
    if (!printed.some((context) => contains(context, match))) {
      const context = contextOf(match);
      const section = closest(parentOf(context), isSection);
      const entries = outline(context, { budget: request.budget, options: 8, focus, unfolds: () => isSmall(context) });
      const heading = section && section !== lastSection ? sectionLines(section, context) : [];
      const lines = [...heading, ...linesOf(entries, section ? 1 : 0)];
      const length = lines.reduce((sum, line) => sum + line.write().length + 2 * line.depth + 1, 0);
      if (length > printer.roomLeft && next > skipped) break;
      printer.print(lines, heading.length + 1);
      // A large match (a whole table, for the word "table") may have folded other matches away.
      if (context !== match || isSmall(context)) printed.push(context);
      lastSection = section;
    }
    next++;
  }
  const cursor = next < matches.length ? `n${next}` : undefined;
  return { text: printer.lines.join('\n'), cursor, matches: matches.length, closedFrames: printer.closedFrames };
}
