import type { MatchedRule } from '../../../protocol/inspection.ts';
import type { PageFacts } from '../../../protocol/page-facts.ts';
import type { WrittenRule } from './scan-rules.ts';

/** The browser and bundlers join and split these. */
const FAMILIES: Record<string, string> = {
  top: 'inset',
  right: 'inset',
  bottom: 'inset',
  left: 'inset',
  row: 'gap',
  column: 'gap',
  align: 'place',
  justify: 'place',
  line: 'font',
  word: 'overflow',
  white: 'text',
};
const LEAST_COVERAGE = 0.6;

/** The selector without what was added to scope it, and for a CSS module without the hashes of its classes. */
export function asWritten(selector: string, { scoping, moduleClasses }: PageFacts, isModule: boolean): string {
  const unhashed = (isModule ? moduleClasses : []).reduce((plain, hashed) => plain.replaceAll(hashed, '.$1'), selector);
  return scoping.reduce((plain, scope) => plain.replaceAll(scope, ''), unhashed);
}

/** The same for two spellings of one selector. */
function keyOf(selector: string, facts: PageFacts, isModule = false): string {
  return asWritten(selector, facts, isModule)
    .replaceAll(/:(?:deep|global|local|slotted|is)\(([^(),]*)\)/g, ' $1')
    .replaceAll(/(?<!\\)\*(?!=)|["'\s]/g, '')
    .replaceAll('(even)', '(2n)')
    .replaceAll('(odd)', '(2n+1)')
    .replaceAll(':nth-child(1)', ':first-child')
    .toLowerCase();
}

/** Queries are compared by their numbers, as tools respell the rest: `(max-width: 40px)`, `(width <= 40px)`. */
function queriesOf(conditions: string[]): string {
  const queries = conditions.filter((condition) => /^@(?:media|container|include)/.test(condition));
  return queries.map((query) => query.match(/\d+|dark|light|print/g)?.join() ?? '').join(';');
}

function familyOf(property: string): string {
  const word = property.startsWith('--') ? property : (property.split('-')[0] ?? '');
  return FAMILIES[word] ?? word;
}

/** Undefined if the written rule does not set enough of what the page's rule sets to be its source. */
function likeness(written: WrittenRule, rule: MatchedRule): number | undefined {
  const families = new Set([...written.declarations.keys()].map(familyOf));
  const wanted = rule.properties.filter((property) => !/^-(?:webkit|moz|-lightningcss|-tw)/.test(property));
  const coverage =
    wanted.length === 0 ? 1 : wanted.filter((property) => families.has(familyOf(property))).length / wanted.length;
  if (coverage < LEAST_COVERAGE && !written.borrows) return undefined;
  const sameValues = rule.declarations.filter(
    ({ property, value }) => written.declarations.get(property) === value,
  ).length;
  const layerOf = (conditions: string[]): string | undefined =>
    conditions.find((condition) => condition.startsWith('@layer'));
  const sameLayer = layerOf(written.conditions) === layerOf(rule.conditions);
  // A library's reset has rules for the same tags as the user, in a layer.
  if (!sameLayer && layerOf(rule.conditions) && sameValues < rule.declarations.length / 2) return undefined;
  return 100 * Number(queriesOf(written.conditions) === queriesOf(rule.conditions)) + 10 * coverage + sameValues;
}

/** The written rule that a rule of the page comes from, and how alike they are. */
export function matchRule(
  rules: WrittenRule[],
  rule: MatchedRule,
  facts: PageFacts,
  isModule = false,
): { offset: number; score: number } | undefined {
  const keys = [keyOf(rule.selector, facts), keyOf(rule.selector, facts, isModule)];
  const namesakes = rules.filter(({ selectors }) =>
    selectors.some((selector) => keys.includes(keyOf(selector, facts))),
  );
  const twin = namesakes.filter(({ conditions }) => queriesOf(conditions) === queriesOf(rule.conditions))[rule.twins];
  const scored = namesakes.flatMap((written) => {
    const score = likeness(written, rule);
    return score === undefined ? [] : [{ offset: written.offset, score: score + (written === twin ? 0.5 : 0) }];
  });
  return scored.sort((a, b) => b.score - a.score)[0];
}
