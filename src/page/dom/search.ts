// Finding elements by what they say. Each search is cheap on a huge page: none computes a style for every element.
import { nameOrText } from './names.ts';
import { CLICKABLE, ariaRole, cssForRole, NAMED_BY_CONTENT, roleOf } from './roles.ts';
import { collapse, textPattern, visibleText } from './text.ts';
import { isElement, isForeign, isText, queryAll, type Root } from './tree.ts';

export type Scopes = (Element | Root)[];

const UNREAD = new Set(['script', 'style', 'noscript', 'template', 'head', 'textarea']);
const MANY = 200;
const LONGEST_READ = 20_000;

/** The innermost elements whose text matches, hidden or not. Only branches that hold a match are entered. */
export function elementsWithText(pattern: RegExp, scopes: Scopes): Element[] {
  const found: Element[] = [];
  const search = (parent: Element | Root): void => {
    let isInChild = false;
    const position = found.length;
    for (let child = parent.firstElementChild; child; child = child.nextElementSibling) {
      if (!pattern.test(child.textContent)) continue;
      isInChild = true;
      if (!UNREAD.has(child.localName) && !isForeign(child)) search(child);
    }
    const owner = isElement(parent) ? parent : (parent as Partial<ShadowRoot>).host;
    if (!owner || !pattern.test(isInChild ? ownText(parent) : (parent.textContent ?? ''))) return;
    if (isInChild || !parent.firstElementChild || readsAcrossChildren(owner, pattern)) found.splice(position, 0, owner);
  };
  for (const scope of scopes) search(scope);
  return found;
}

/** Raw text runs neighbouring cells together, so that 99 beside 50 would pass for 9950. */
function readsAcrossChildren(element: Element, pattern: RegExp): boolean {
  return pattern.test(visibleText(element, LONGEST_READ));
}

function ownText(parent: Node): string {
  let text = '';
  for (let node = parent.firstChild; node; node = node.nextSibling) if (isText(node)) text += node.data;
  return text;
}

export function elementsWithRole(role: string, scopes: Scopes): Element[] {
  const roleFor = role === CLICKABLE ? roleOf : ariaRole;
  return queryAll(cssForRole(role), scopes).filter((element) => roleFor(element) === role);
}

/** Those of the elements that match, by how well: exactly, then but for case, then in part. */
export function rankByText(elements: Element[], wanted: string, textOf: (element: Element) => string): Element[][] {
  const exact = collapse(wanted);
  // A snapshot marks a clipped name with an ellipsis.
  const part = exact.replaceAll(/^…|…$/g, '').toLowerCase() || exact;
  const tiers: [Element[], Element[], Element[]] = [[], [], []];
  for (const element of elements) {
    const text = textOf(element);
    if (text === exact) tiers[0].push(element);
    else if (text.toLowerCase() === exact.toLowerCase()) tiers[1].push(element);
    else if (part && text.toLowerCase().includes(part)) tiers[2].push(element);
  }
  return tiers;
}

export function rankByName(role: string, name: string, scopes: Scopes): Element[][] {
  const rank = (elements: Element[]): Element[][] => rankByText(elements, name, (element) => nameOrText(element, role));
  const all = elementsWithRole(role, scopes);
  if (all.length <= MANY || !NAMED_BY_CONTENT.has(role)) return rank(all);
  // Among thousands, first name only those whose raw text makes a match likely.
  const pattern = textPattern(name.replaceAll('…', ''));
  const isLikely = (element: Element): boolean =>
    pattern.test(element.textContent) ||
    !element.textContent.trim() ||
    element.matches('[aria-label],[aria-labelledby]');
  const tiers = rank(all.filter(isLikely));
  return tiers.some((tier) => tier.length > 0) ? tiers : rank(all.filter((element) => element.childElementCount > 0));
}
