import { isText, lineage, parentOf } from '../dom/tree.ts';
import type { Cascade, Setter } from '../inspect/css/cascade.ts';

export interface Cause {
  culprit: Element;
  setters: Setter[];
  advice?: string;
}

/** A guess at the cause, and the change that would prove it. */
interface Trial extends Cause {
  elements: Element[];
  remedy: Record<string, string>;
  /** Lower is tried first, and wins a tie. */
  rank: number;
}

/** What can make a box wide or push it out, the likeliest first, with a value that does not. */
const HARMLESS = Object.entries({
  'min-width': '0px',
  width: 'auto',
  'grid-template-columns': 'minmax(0, 1fr)',
  'flex-basis': 'auto',
  'flex-shrink': '1',
  'text-wrap-mode': 'wrap',
  left: 'auto',
  right: '0px',
  'margin-left': '0px',
  'margin-right': '0px',
  transform: 'none',
  translate: 'none',
});
/** Taking these away helps any overflow a little, so they are blamed last. */
const SPACING = Object.entries({ 'padding-left': '0px', 'padding-right': '0px', 'column-gap': '0px' });
const MAX_SUSPECTS = 80;

/** The element, what is around it, and the widest of what is in it. */
function suspectsAround(element: Element): Element[] {
  const inside = [...element.querySelectorAll('*')].slice(0, 2000).filter((each) => !each.matches('svg *'));
  const widths = new Map(inside.map((each) => [each, each.getBoundingClientRect().width]));
  const widest = inside.sort((a, b) => (widths.get(b) ?? 0) - (widths.get(a) ?? 0)).slice(0, MAX_SUSPECTS);
  const parent = parentOf(element);
  const isInRow = parent !== null && /flex|grid/.test(getComputedStyle(parent).display);
  const siblings = isInRow ? [...parent.children].slice(0, 20) : [];
  return [...new Set([element, ...widest, ...siblings, ...[...lineage(parent)].slice(0, 2)])];
}

/** One trial for each declaration, on all the suspects that it styles. */
function declarationTrials(
  suspects: Element[],
  remedies: [string, string][],
  firstRank: number,
  cascade: Cascade,
): Trial[] {
  return remedies.flatMap(([property, harmless], index) => {
    const byRule = new Map<unknown, Trial>();
    for (const suspect of suspects) {
      const [setter] = cascade.origins(suspect, property);
      if (!setter) continue;
      const key = setter.match.rule ?? setter.match.element;
      const trial = byRule.get(key) ?? {
        culprit: suspect,
        elements: [],
        setters: [setter],
        remedy: { [property]: harmless },
        rank: firstRank + index,
      };
      trial.elements.push(suspect);
      byRule.set(key, trial);
    }
    return [...byRule.values()];
  });
}

/** Causes that are the lack of a declaration. */
function omissionTrials(element: Element, cascade: Cascade): Trial[] {
  const style = getComputedStyle(element);
  const trial = (remedy: Record<string, string>, advice: string, rank: number, setter?: Setter): Trial => ({
    culprit: element,
    elements: [element],
    setters: setter ? [setter] : [],
    remedy,
    advice,
    rank: HARMLESS.length + rank,
  });
  const text = [...element.childNodes]
    .filter(isText)
    .map(({ data }) => data)
    .join('');
  if (element.matches('img,video,iframe,canvas,svg,embed,object,input,textarea,select')) {
    const { width } = element.getBoundingClientRect();
    const advice = `it is ${Math.round(width)} px wide of itself, and no rule gives it max-width: 100%`;
    return style.maxWidth === 'none' && width > 100 ? [trial({ 'max-width': '100px' }, advice, 0)] : [];
  }
  if (element.matches('pre'))
    return [trial({ 'text-wrap-mode': 'wrap' }, 'its lines do not wrap: give it overflow-x: auto', 0)];
  if (element.matches('table')) {
    return [
      trial(
        { 'table-layout': 'fixed', width: '100%' },
        'its columns need more room: wrap it in a box with overflow-x: auto',
        3,
      ),
    ];
  }
  return [
    /\S{25}/.test(text) &&
      trial({ 'overflow-wrap': 'anywhere' }, 'a long word cannot break: add overflow-wrap: anywhere', 1),
    style.display.endsWith('flex') &&
      style.flexFlow === 'row nowrap' &&
      trial(
        { 'flex-wrap': 'wrap' },
        'its items do not wrap: add flex-wrap: wrap',
        2,
        cascade.winner(element, 'display'),
      ),
  ].filter((each) => each !== false);
}

/** An animation overrides a style without touching the document, so the app notices nothing. */
function measureWith({ elements, remedy }: Trial, measure: () => number): number {
  const camelCased = Object.entries(remedy).map(([name, value]) => [
    name.replaceAll(/-(\w)/g, (_, letter: string) => letter.toUpperCase()),
    value,
  ]);
  const frame = Object.fromEntries(camelCased) as Keyframe;
  const animations = elements.map((element) => element.animate([frame, frame], { duration: 1000, fill: 'both' }));
  try {
    return Math.max(measure(), 0);
  } finally {
    for (const animation of animations) animation.cancel();
  }
}

/** No animation overrides `!important`, so such a width is taken at its word if it is wider than the page. */
function isForced({ setters: [setter] }: Trial): boolean {
  const { important, property = '', value = '' } = setter?.declaration ?? {};
  return (
    important === true &&
    /^(?:min-)?width$/.test(property) &&
    /^[\d.]+px/.test(value) &&
    parseFloat(value) > document.documentElement.clientWidth
  );
}

/** Finds why an element sticks out by taking each suspect declaration away in turn, and measuring. */
export function causeOfWidth(element: Element, measure: () => number, cascade: Cascade, deadline: number): Cause {
  const suspects = suspectsAround(element);
  const trials = [
    ...declarationTrials(suspects, HARMLESS, 0, cascade),
    ...suspects.flatMap((suspect) => omissionTrials(suspect, cascade)),
    ...declarationTrials(suspects, SPACING, 2 * HARMLESS.length, cascade),
  ].sort((a, b) => a.rank - b.rank);
  let best: Trial | undefined;
  let least = measure() - 1;
  for (const trial of trials) {
    if (performance.now() > deadline || least <= 1) break;
    const left = isForced(trial) ? 0 : measureWith(trial, measure);
    if (left < least) [best, least] = [trial, left - 1];
  }
  if (!best) return { culprit: element, setters: [], advice: 'no single rule was found to cause it' };
  return withPadding(best, cascade);
}

/** `width: 100%` is at fault only together with what is added to it. */
function withPadding(cause: Trial, cascade: Cascade): Cause {
  const { culprit, setters } = cause;
  if (!/^100(?:%|vw)/.test(setters[0]?.declaration.value ?? '')) return cause;
  const style = getComputedStyle(culprit);
  const sides = [
    'margin-left',
    ...(style.boxSizing === 'content-box' ? ['padding-left', 'padding-right', 'border-left-width'] : []),
  ];
  const added = sides.filter((side) => parseFloat(style.getPropertyValue(side)) > 0);
  const advice = added.some((side) => side !== 'margin-left')
    ? 'padding and border add to the width: add box-sizing: border-box'
    : undefined;
  return { culprit, setters: [...setters, ...added.flatMap((side) => cascade.winner(culprit, side) ?? [])], advice };
}
