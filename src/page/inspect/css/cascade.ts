import type { MatchedRule, Sheet } from '../../../protocol/inspection.ts';
import { cssHint } from '../../dom/names.ts';
import { clip } from '../../dom/text.ts';
import { lineage, rootOf, type Root } from '../../dom/tree.ts';
import { declarationsOf, isInherited, longhandsOf, type Written } from './properties.ts';
import { containerHolds, indexRules, type IndexedRule } from './rule-index.ts';
import { describeSheet } from './sheets.ts';
import { specificityOf } from './specificity.ts';

/** A rule as it applies to one element. Without `rule`, the element's `style` attribute. */
interface Match {
  element: Element;
  rule?: IndexedRule;
  selector: string;
  specificity: number;
  order: number;
  declarations: Written[];
}

/** One declaration of one rule. */
export interface Setter {
  match: Match;
  declaration: Written;
}

function matches(element: Element, selector: string): boolean {
  try {
    return element.matches(selector);
  } catch {
    return false;
  }
}

/** Negative if `a` is the stronger. `!important` turns the order of layers round. */
function compare(a: Match, b: Match, important = false): number {
  if (!a.rule || !b.rule) return Number(!b.rule) - Number(!a.rule);
  const byLayer = (b.rule.layer.rank - a.rule.layer.rank) * (important ? -1 : 1);
  return byLayer || b.specificity - a.specificity || b.order - a.order;
}

/** Which of the page's own rules set what on an element. Good for as long as the page does not change. */
export class Cascade {
  readonly #sheets: CSSStyleSheet[] = [];
  readonly #indexes = new Map<Root, IndexedRule[]>();
  readonly #matches = new Map<Element, Match[]>();

  /** The sheets that the described rules point into. */
  get sheets(): Sheet[] {
    return this.#sheets.map(describeSheet);
  }

  /** Strongest first. */
  matchesOf(element: Element): Match[] {
    const known = this.#matches.get(element) ?? this.#match(element);
    this.#matches.set(element, known);
    return known;
  }

  /** The declarations that set any part of a property on the element itself, strongest first. */
  setters(element: Element, property: string): Setter[] {
    return this.#settersOf(element, longhandsOf(property, isRtl(element)));
  }

  winner(element: Element, property: string): Setter | undefined {
    return this.setters(element, property)[0];
  }

  /** The same, but for a value that is inherited, those of the ancestor that it comes from. */
  origins(element: Element, property: string): Setter[] {
    const passed: Setter[] = [];
    for (const current of lineage(element)) {
      const setters = this.setters(current, property);
      const inherits = setters[0] ? setters[0].declaration.value.startsWith('inherit') : isInherited(property);
      if (!inherits) return setters.length > 0 ? setters : passed;
      if (passed.length === 0) passed.push(...setters);
      // The browser's own rules for buttons, links and headings stop what would be inherited.
      const value = (of: Element): string => getComputedStyle(of).getPropertyValue(property);
      if (current.parentElement && value(current.parentElement) !== value(current)) break;
    }
    return passed;
  }

  isOverridden({ match, declaration }: Setter): boolean {
    const wins = (longhand: string): boolean =>
      this.#settersOf(match.element, [longhand])[0]?.declaration === declaration;
    return !declaration.longhands.some(wins);
  }

  /** The rule with these of its declarations, as seen from `subject`. */
  describe(match: Match, declarations: Written[], subject = match.element): MatchedRule {
    const { rule, selector, element } = match;
    if (rule && !this.#sheets.includes(rule.sheet)) this.#sheets.push(rule.sheet);
    const isTwin = (other: IndexedRule): boolean =>
      other.sheet === rule?.sheet &&
      other.selectors.includes(selector) &&
      other.conditions.join() === rule.conditions.join();
    return {
      selector,
      conditions: rule?.conditions ?? [],
      declarations: declarations.map((declaration) => ({
        property: declaration.property,
        value: clip(declaration.value, 80),
        overridden: this.isOverridden({ match, declaration }) || undefined,
      })),
      properties: match.declarations.map(({ property }) => property),
      sheet: rule && this.#sheets.indexOf(rule.sheet),
      twins: this.#indexOf(rootOf(element)).slice(0, match.order).filter(isTwin).length,
      inheritedFrom: element === subject ? undefined : cssHint(element),
    };
  }

  /** The rules of these declarations, each once. */
  blame(setters: (Setter | undefined)[], subject?: Element): MatchedRule[] {
    const byRule = new Map<Match, Set<Written>>();
    for (const setter of setters) {
      if (setter) byRule.set(setter.match, (byRule.get(setter.match) ?? new Set<Written>()).add(setter.declaration));
    }
    return [...byRule].map(([match, declarations]) => this.describe(match, [...declarations], subject));
  }

  #settersOf(element: Element, longhands: string[]): Setter[] {
    const setters = this.matchesOf(element).flatMap((match) =>
      match.declarations
        .filter((declaration) => declaration.longhands.some((longhand) => longhands.includes(longhand)))
        .reverse()
        .map((declaration) => ({ match, declaration })),
    );
    return setters.sort(
      (a, b) =>
        Number(b.declaration.important) - Number(a.declaration.important) ||
        compare(a.match, b.match, a.declaration.important),
    );
  }

  #indexOf(root: Root): IndexedRule[] {
    const index = this.#indexes.get(root) ?? indexRules(root);
    this.#indexes.set(root, index);
    return index;
  }

  #match(element: Element): Match[] {
    const root = rootOf(element);
    const rtl = isRtl(element);
    const found: Match[] = [];
    this.#indexOf(root).forEach((rule, order) => {
      const hits = rule.matchers.filter((matcher) => matches(element, matcher));
      if (hits.length === 0 || rule.style.length === 0) return;
      if (rule.beyondScope && matches(element, rule.beyondScope)) return;
      const queries = rule.conditions.filter((condition) => condition.startsWith('@container'));
      if (!queries.every((query) => containerHolds(element, root, query))) return;
      const own = rule.selectors.filter((selector) => matches(element, selector));
      const [selector = rule.selectors[0] ?? ''] = own.sort((a, b) => specificityOf(b) - specificityOf(a));
      const specificity = Math.max(...hits.map(specificityOf));
      found.push({ element, rule, selector, specificity, order, declarations: declarationsOf(rule.style, rtl) });
    });
    const { style } = element as Partial<ElementCSSInlineStyle>;
    if (style?.length)
      found.push({ element, selector: '', specificity: 0, order: 0, declarations: declarationsOf(style, rtl) });
    return found.sort((a, b) => compare(a, b));
  }
}

function isRtl(element: Element): boolean {
  return getComputedStyle(element).direction === 'rtl';
}
