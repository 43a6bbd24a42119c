import { distance } from 'fastest-levenshtein';
import { parseSelector, type Selector } from '../../protocol/selector.ts';
import { labelsOf, labelOf, nameOf, nameOrText } from './names.ts';
import { PageError } from './page-error.ts';
import { elementOfRef, mention, staleRefError } from './refs.ts';
import { ariaRole, DIALOGS, isRole, ITEMS, LANDMARKS } from './roles.ts';
import { elementsWithRole, elementsWithText, rankByName, rankByText, type Scopes } from './search.ts';
import { clip, collapse, formatCount, quote, textPattern } from './text.ts';
import { closest, contains, isTag, parentOf, queryAll, scopesUnder } from './tree.ts';
import { isExposed, isVisible, openModal } from './visibility.ts';

const LISTED = 5;
/** How many elements are compared when looking for the nearest name. */
const COMPARED = 300;
/** The likeness from which a name is offered whatever its role. */
const ALIKE = 0.65;
const LABELLED = 'input:not([type=hidden]),select,textarea,[contenteditable],[aria-label],[aria-labelledby],button[id]';
const ACTIONABLE = 'a[href],button,input:not([type=hidden]),select,textarea,summary,[role],h1,h2,h3';
const TEST_IDS = ['data-testid', 'data-test-id', 'data-test', 'data-cy'];

/** The one element a selector names. None or several is an error that lists the candidates. */
export function findElement(selector: string): Element {
  const matches = findAll(selector);
  if (matches.length > 1) throw ambiguityError(selector, matches);
  if (!matches[0]) throw noMatchError(selector);
  return matches[0];
}

/** The best matches: hidden ones only if no match is visible. */
export function findAll(selector: string): Element[] {
  if (!selector.trim())
    throw new PageError('The selector is empty. Give a ref (e12), a role and name (button "Save"), or CSS.');
  const tiers = rankMatches(parseSelector(selector));
  for (const isWanted of [isUsable, isVisible, () => true]) {
    for (const tier of tiers) {
      const matches = tier.filter(isWanted);
      if (matches.length > 0) return preferModal(matches);
    }
  }
  return [];
}

/** A hidden checkbox or file input counts as shown when its label is. */
export function isUsable(element: Element): boolean {
  if (isExposed(element)) return true;
  return element.matches('[type=checkbox],[type=radio],[type=file]') && labelsOf(element).some(isExposed);
}

function preferModal(matches: Element[]): Element[] {
  const modal = matches.length > 1 ? openModal() : undefined;
  const inside = modal ? matches.filter((match) => contains(modal, match)) : [];
  return inside.length > 0 ? inside : matches;
}

function rankMatches(selector: Selector): Element[][] {
  if (selector.kind === 'ref') return [[elementOfRef(selector.ref) ?? []].flat()];
  const scopes = scopesUnder(document);
  switch (selector.kind) {
    case 'role':
      return isRole(selector.role) || queryAll(`[role=${selector.role}]`, scopes).length > 0
        ? rankByName(selector.role, selector.name, scopes)
        : rankByText(queryAll(selector.role, scopes), selector.name, (element) => nameOrText(element, undefined));
    case 'text':
      return rankByContent(selector.text, scopes);
    case 'label':
      return rankByText(queryAll(LABELLED, scopes), selector.text, (element) => nameOf(element, ariaRole(element)));
    case 'testid':
      return TEST_IDS.map((attribute) => queryAll(`[${attribute}="${CSS.escape(selector.text)}"]`, scopes));
    case 'css': {
      const matches = queryCss(selector.css, scopes);
      return [matches.length === 0 && isRole(selector.css) ? elementsWithRole(selector.css, scopes) : matches];
    }
  }
}

function rankByContent(text: string, scopes: Scopes): Element[][] {
  const holders = elementsWithText(textPattern(text.replace(/…$/, '')), scopes);
  const buttons = queryAll('input[type=submit],input[type=button],input[type=reset]', scopes);
  const textOf = (element: Element): string => collapse(isTag(element, 'input') ? element.value : element.textContent);
  // The text of a button is often in a span; it is the button that is meant.
  const lift = (element: Element): Element => element.closest('button,a[href],[role=button]') ?? element;
  return [...rankByText([...holders, ...buttons], text, textOf), holders].map((tier) => [...new Set(tier.map(lift))]);
}

function queryCss(css: string, scopes: Scopes): Element[] {
  let matches: Element[];
  try {
    matches = queryAll(css, scopes);
  } catch {
    throw new PageError(
      `${quote(css)} is not a selector. Use a ref (e12), a role and name (button "Save"), text=…, label=…, testid=… or standard CSS.`,
    );
  }
  return matches.length > 0 || scopes.length === 1 ? matches : queryAcrossRoots(css, scopes);
}

/** `my-card button`, where the descendant is inside the shadow root or frame of the ancestor. */
function queryAcrossRoots(css: string, scopes: Scopes): Element[] {
  const steps = css.match(/(?:\[[^\]]*\]|\([^)]*\)|[^\s[(])+/g) ?? [];
  if (steps.length < 2 || steps.some((step) => /^[>+~]|[>+~,]$/.test(step))) return [];
  const [last = '', ...ancestors] = steps.toReversed();
  return queryAll(last, scopes).filter((element) => {
    let current: Element | undefined = element;
    for (const step of ancestors) current &&= closest(parentOf(current), (candidate) => candidate.matches(step));
    return current !== undefined;
  });
}

/** A candidate, with what tells it from its twins: `button "Delete" e8 in row "Sencha 12"`. */
function candidateLine(element: Element): string {
  const context = closest(parentOf(element), (ancestor) => {
    const role = ariaRole(ancestor) ?? '';
    if (role !== 'main' && (ITEMS.has(role) || DIALOGS.has(role) || LANDMARKS.has(role))) return true;
    return !role && !isTag(ancestor, 'body') && ancestor.querySelector(':scope > :is(h2,h3,h4)') !== null;
  });
  return `\n  ${mention(element)}${context ? ` in ${labelOf(context)}` : ''}${isUsable(element) ? '' : ' (hidden)'}`;
}

function ambiguityError(selector: string, matches: Element[]): PageError {
  const rest = matches.length - LISTED;
  const more = rest > 0 ? `\n  … ${formatCount(rest)} more: a snapshot with query finds the one you mean` : '';
  const listed = matches.slice(0, LISTED).map(candidateLine).join('');
  return new PageError(
    `${clip(selector, 100)} matches ${formatCount(matches.length)} elements. Use a ref:${listed}${more}`,
  );
}

function noMatchError(source: string): PageError {
  const selector = parseSelector(source);
  if (selector.kind === 'ref') return staleRefError(selector.ref);
  const nearest = nearestTo(selector);
  const advice = nearest.length > 0 ? `Nearest:${nearest.join('')}` : 'Take a snapshot to see what is on the page.';
  return new PageError(`Nothing matches ${clip(source, 100)}. ${advice}`);
}

function nearestTo(selector: Exclude<Selector, { kind: 'ref' }>): string[] {
  const scopes = scopesUnder(document);
  const some = (elements: Element[]): Element[] => elements.slice(0, COMPARED).filter(isUsable);
  if (selector.kind === 'testid') {
    const idOf = (element: Element): string => element.getAttribute('data-testid') ?? '';
    const nearest = byLikeness(some(queryAll('[data-testid]', scopes)), selector.text, idOf, 0);
    return nearest.map((element) => `\n  testid=${clip(idOf(element), 60)}: ${mention(element)}`);
  }
  const textOf = (element: Element): string => nameOrText(element, ariaRole(element));
  const wanted = selector.kind === 'role' ? selector.name : selector.kind === 'css' ? selector.css : selector.text;
  const alike = byLikeness(some(queryAll(ACTIONABLE, scopes)), wanted, textOf, ALIKE);
  if (alike.length > 0) return alike.map(candidateLine);
  let sameKind: Element[] = [];
  if (selector.kind === 'role') sameKind = elementsWithRole(selector.role, scopes);
  if (selector.kind === 'label') sameKind = queryAll('input,select,textarea', scopes);
  return byLikeness(some(sameKind), wanted, textOf, 0).map(candidateLine);
}

/** The few elements whose text is most like `wanted`, one for each text. Likeness runs from 0 to 1. */
function byLikeness(
  elements: Element[],
  wanted: string,
  textOf: (element: Element) => string,
  least: number,
): Element[] {
  const goal = wanted.toLowerCase().slice(0, 100);
  const scored = new Map<string, { element: Element; likeness: number }>();
  for (const element of elements) {
    const text = textOf(element).toLowerCase().slice(0, 100);
    if (scored.has(text)) continue;
    const similarity = 1 - distance(text, goal) / Math.max(text.length, goal.length, 1);
    const overlaps = text.length > 2 && (text.includes(goal) || goal.includes(text));
    scored.set(text, { element, likeness: overlaps ? Math.max(similarity, 0.7) : similarity });
  }
  const ranked = [...scored.values()]
    .filter(({ likeness }) => likeness >= least)
    .sort((a, b) => b.likeness - a.likeness);
  return ranked.slice(0, LISTED).map(({ element }) => element);
}
