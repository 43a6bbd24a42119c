import { clip } from '../../core/text.ts';
import { fenceAfter } from './formats/markdown.ts';
import { termsOfWord, wordsOf } from './terms.ts';

export interface Excerpt {
  text: string;
  /** How many lines of the whole come before it. */
  offset: number;
}

/** The line that holds the most of the question, rare terms counting for more. */
function bestLine(lines: string[], terms: string[]): number {
  const held = lines.map((line) => new Set(wordsOf(line).flatMap(termsOfWord)));
  const worth = terms.map((term) => ({ term, value: 1 / held.filter((set) => set.has(term)).length }));
  const scores = held.map((set) => worth.reduce((sum, { term, value }) => sum + (set.has(term) ? value : 0), 0));
  return scores.reduce((best, score, index) => (score > (scores[best] ?? 0) ? index : best), 0);
}

/** Where to begin so that the best line shows: the top if it can, else that line's paragraph or code block. */
function startFor(lines: string[], best: number, maxChars: number): number {
  const reaches = (from: number): boolean => lines.slice(from, best + 1).join('\n').length <= maxChars * 0.8;
  if (reaches(0)) return 0;
  let [paragraph, fence]: [number, string | undefined] = [0, undefined];
  for (const [index, line] of lines.slice(0, best).entries()) {
    fence = fenceAfter(line, fence);
    if (!line && !fence) paragraph = index + 1;
  }
  return reaches(paragraph) ? paragraph : best;
}

/** The part of a text that answers the terms, in whole lines, with an ellipsis where more was left out. */
export function excerptOf(whole: string, terms: string[], maxChars: number): Excerpt {
  const lines = whole.trimEnd().split('\n');
  const start = whole.length <= maxChars ? 0 : startFor(lines, bestLine(lines, terms), maxChars);
  const offset = Math.max(start, lines.findIndex(Boolean));
  let fence = lines.slice(0, offset).reduce<string | undefined>((open, line) => fenceAfter(line, open), undefined);
  const kept = [...(start > 0 ? ['…'] : []), ...(fence ? [fence] : [])];
  let room = maxChars;
  for (const [index, line] of lines.slice(offset).entries()) {
    if (line.length > room && index > 0) {
      kept.push('…', ...(fence ? [fence] : []));
      break;
    }
    if (line) kept.push(clip(line, maxChars));
    room -= line ? line.length + 1 : 0;
    fence = fenceAfter(line, fence);
  }
  return { text: kept.join('\n'), offset };
}
