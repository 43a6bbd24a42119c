import type { Inspected, MatchedRule, StyleValue } from '../../protocol/inspection.ts';
import { PageError } from '../dom/page-error.ts';
import { clip, quote, visibleText } from '../dom/text.ts';
import { Cascade } from './css/cascade.ts';
import { longhandsOf } from './css/properties.ts';
import { elementOf, targetOf } from './host.ts';
import { htmlOf } from './html.ts';
import { obstacleOf } from './obstacle.ts';
import { provenanceOf } from './provenance.ts';

const HTML_BUDGET = 300;
const MAX_RULES = 30;
const MAX_RIVALS = 5;
/** Shown unasked, unless they have the value given here. */
const USUAL = {
  display: '',
  position: 'static',
  'z-index': 'auto',
  color: '',
  'background-color': 'rgba(0, 0, 0, 0)',
  'font-size': '',
  'font-weight': '400',
  margin: '0px',
  padding: '0px',
  overflow: 'visible',
  opacity: '1',
};
/** Whose rule is looked for among the ancestors, unasked. */
const USUALLY_INHERITED = ['color', 'font-size'];

function askedStyle(element: Element, name: string, cascade: Cascade): StyleValue {
  const property = name.startsWith('--') ? name : name.replaceAll(/(?<=[a-z])[A-Z]/g, '-$&').toLowerCase();
  if (longhandsOf(property, false).length === 0) {
    throw new PageError(
      `${quote(name, 60)} is not a CSS property. Give styles as a list of names: ["color", "margin-top"].`,
    );
  }
  const value = clip(getComputedStyle(element).getPropertyValue(property), 200);
  return { property, value, rules: cascade.blame(cascade.origins(element, property), element).slice(0, MAX_RIVALS) };
}

function usualStyles(element: Element): StyleValue[] {
  const style = getComputedStyle(element);
  return Object.entries(USUAL).flatMap(([property, dull]) => {
    const value = style.getPropertyValue(property);
    return value === dull ? [] : [{ property, value }];
  });
}

function allRules(element: Element, cascade: Cascade): MatchedRule[] {
  const own = cascade.matchesOf(element).slice(0, MAX_RULES);
  const inherited = USUALLY_INHERITED.map((property) => cascade.origins(element, property)[0]);
  return [
    ...own.map((match) => cascade.describe(match, match.declarations)),
    ...cascade.blame(
      inherited.filter((setter) => setter?.match.element !== element),
      element,
    ),
  ];
}

export function inspect(ref: string, asked: string[] | undefined): Inspected {
  const element = elementOf(ref);
  const cascade = new Cascade();
  const { x, y, width, height } = element.getBoundingClientRect();
  return {
    ...targetOf(element),
    html: htmlOf(element, HTML_BUDGET),
    text: clip(visibleText(element), 300),
    box: { x: Math.round(x), y: Math.round(y), width: Math.round(width), height: Math.round(height) },
    obstacle: obstacleOf(element, cascade),
    provenance: provenanceOf(element),
    styles: asked ? asked.map((name) => askedStyle(element, name, cascade)) : usualStyles(element),
    rules: asked ? [] : allRules(element, cascade),
    sheets: cascade.sheets,
  };
}
