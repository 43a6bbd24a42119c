import { stemOf, type Term } from './query.ts';

/** One place where a term of the task stands in a text. */
export interface Hit {
  term: Term;
  start: number;
  end: number;
  /** 1 for the word itself, less for a synonym. */
  strength: number;
}

const MAX_HITS_OF_A_STEM = 200;

const isLower = (code: number): boolean => code >= 97 && code <= 122;
const isUpper = (code: number): boolean => code >= 65 && code <= 90;

function startsWord(text: string, at: number): boolean {
  const [before, first] = [text.charCodeAt(at - 1), text.charCodeAt(at)];
  if (isUpper(first)) return !isUpper(before) || isLower(text.charCodeAt(at + 1));
  return !isLower(first) || !(isLower(before) || isUpper(before));
}

function wordEnd(text: string, from: number): number {
  const continues = isUpper(text.charCodeAt(from - 1)) && isUpper(text.charCodeAt(from - 2)) ? isUpper : isLower;
  let end = from;
  while (continues(text.charCodeAt(end))) end++;
  // In `IPAddress` the last capital begins the next word.
  return continues === isUpper && end > from && isLower(text.charCodeAt(end)) ? end - 1 : end;
}

/** Lower case with every offset unchanged: İ alone would grow. */
export function folded(text: string): string {
  return text.replaceAll('İ', 'I').toLowerCase();
}

/** The terms as whole words, or as words inside identifiers, in the order of the text. */
export function findHits(text: string, terms: Term[]): Hit[] {
  const lower = folded(text);
  const hits: Hit[] = [];
  for (const term of terms) {
    for (const [stem, strength] of term.stems) {
      let found = 0;
      let start = lower.indexOf(stem);
      for (; start >= 0 && found < MAX_HITS_OF_A_STEM; start = lower.indexOf(stem, start + stem.length)) {
        if (!startsWord(text, start)) continue;
        const end = wordEnd(text, start + stem.length);
        const ending = end - start - stem.length;
        if (ending > 0 && (ending > 5 || stemOf(lower.slice(start, end)) !== stem)) continue;
        hits.push({ term, start, end, strength });
        found++;
      }
    }
  }
  return hits.sort((a, b) => a.start - b.start);
}

/** The sum over the distinct terms among these hits of what each is worth. */
export function worthOf(hits: Hit[], worth: (term: Term) => number): number {
  const strongest = new Map<Term, number>();
  for (const { term, strength } of hits) strongest.set(term, Math.max(strength, strongest.get(term) ?? 0));
  return [...strongest].reduce((sum, [term, strength]) => sum + strength * worth(term), 0);
}

/** Stretches of text where the terms stand close together, best first, by the offset of their most telling hit. */
export function passages(hits: Hit[], worth: (term: Term) => number): { offset: number; score: number }[] {
  const [span, most] = [400, 40];
  const valueOf = (hit: Hit): number => hit.strength * worth(hit.term);
  return hits
    .map((first, index) => {
      const near = hits.slice(index, index + most).filter(({ start }) => start < first.start + span);
      const best = near.reduce((a, b) => (valueOf(b) > valueOf(a) ? b : a));
      return { offset: best.start, score: worthOf(near, worth) };
    })
    .sort((a, b) => b.score - a.score);
}
