import type { Markup } from '../../../protocol/inspection.ts';
import { blank } from './project-texts.ts';

/** An opening tag in a template, and how much it looks like the element. */
export interface Candidate {
  offset: number;
  /** Undefined if something written there rules the element out. */
  score: number | undefined;
}

const LONGEST_TAG = 3000;
const TAG_END = /^(?:"[^"]*"|'[^']*'|[=?-]>|[^>"'])*>/;
const LITERAL_ATTRIBUTE = /\s([a-zA-Z][\w-]*)=(?:"([^"]*)"|'([^']*)'|([\w./#-]+)(?=[\s>]))/g;
const IS_COMPUTED = /[{<$]|@\w+\(/;
/** These tell one element from another; others may have been changed by a bundler or a script. */
const IDENTIFYING = new Set(['id', 'name', 'data-testid']);

function scoreAttribute(name: string, written: string, { attributes }: Markup): number | undefined {
  const actual = attributes[name === 'className' ? 'class' : name.toLowerCase()];
  if (name === 'class' || name === 'className') {
    const classes = written.split(/\s+/).filter(Boolean);
    const held = classes.filter((each) => actual?.split(/\s+/).includes(each)).length;
    return held === 0 && classes.length > 0 ? undefined : 3 * held - 2 * (classes.length - held);
  }
  if (IDENTIFYING.has(name)) return actual === written ? 6 : undefined;
  if (actual !== written) return -1;
  return /^(?:type|role|rel|target|width|height|method)$/.test(name) ? 1 : 3;
}

function scoreText(content: string, { tag, text }: Markup): number {
  const inside = content.split(`</${tag}`, 1)[0] ?? '';
  const words = inside
    .replaceAll(/<[^>]*>/g, ' ')
    .replaceAll(/\s+/g, ' ')
    .trim();
  const literal = words.split(/[{<&$@]/, 1)[0]?.trim() ?? '';
  if (!text || !literal) return 0;
  if (literal === text) return 4;
  return literal.startsWith(text) || text.startsWith(literal) ? 3 : -2;
}

function scoreTag(after: string, markup: Markup, isComponent: boolean): number | undefined {
  const tag = TAG_END.exec(after)?.[0] ?? '';
  let score = tag.endsWith('/>') ? 0 : scoreText(after.slice(tag.length, tag.length + 600), markup);
  for (const [, name = '', double, single, bare] of tag.matchAll(LITERAL_ATTRIBUTE)) {
    const written = double ?? single ?? bare ?? '';
    if (IS_COMPUTED.test(written)) continue;
    // A component's attributes are its props, which may end up anywhere or nowhere.
    const gain = isComponent
      ? 3 * Number(written === markup.text || Object.values(markup.attributes).includes(written))
      : scoreAttribute(name, written, markup);
    if (gain === undefined) return undefined;
    score += gain;
  }
  return score;
}

/** Each place where a template opens this tag: the element's own, or that of a component around it. */
export function candidatesIn(template: string, markup: Markup, component?: string): Candidate[] {
  const name = (component ?? markup.tag).replaceAll(/[^\w-]/g, '');
  // A template may take <my-card> for MyCard, and an automatic import put the folder's name in front.
  const opening = component
    ? new RegExp(
        `<(?:[A-Z]\\w*)?${name}(?=[\\s/>])|<${name.replaceAll(/\B[A-Z]/g, '-$&').toLowerCase()}(?<=-\\w+)(?=[\\s/>])`,
        'g',
      )
    : new RegExp(`<${name}(?=[\\s/>])`, 'g');
  if (template.search(opening) < 0) return [];
  const text = template.replaceAll(/<!--[^]*?(?:-->|$)/g, blank);
  return [...text.matchAll(opening)].map(({ 0: opened, index }) => {
    const after = text.slice(index + opened.length, index + LONGEST_TAG);
    return { offset: index, score: scoreTag(after, markup, component !== undefined) };
  });
}

/** The one that looks most like the element, unless another looks as much so. */
export function bestOf<Found extends Candidate>(candidates: Found[], least = -Infinity): Found | undefined {
  const [best, next] = candidates
    .filter(({ score }) => score !== undefined && score >= least)
    .sort((a, b) => (b.score ?? 0) - (a.score ?? 0));
  return best && best.score !== next?.score ? best : undefined;
}
