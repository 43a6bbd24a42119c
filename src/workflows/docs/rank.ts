import type { Section } from './section.ts';
import { keyTerms, termsOfWord, wordsOf } from './terms.ts';

export interface Ranked {
  section: Section;
  score: number;
}

const CANDIDATES = 300;

function titleOf({ trail }: Section): string {
  return trail.at(-1) ?? '';
}

/** A heading that says what was asked, and little else, marks the section that is about it. */
function headingFit(section: Section, terms: string[]): number {
  const own = keyTerms(titleOf(section));
  const all = keyTerms(section.trail.join(' '));
  const precision = own.filter((term) => terms.includes(term)).length / (own.length || 1);
  const recall = terms.filter((term) => all.includes(term)).length / terms.length;
  // Of several headings that are the question itself, the highest heads the main treatment.
  const exactness = precision === 1 && own.length === terms.length ? 1.3 + 1.5 / section.trail.length : 1;
  return (1 + recall * (0.5 + precision)) * exactness;
}

/**
 * The sections that match, best first. Only the question's terms are indexed, which is quick enough to do on every
 * call, so there is no index to go stale when a package changes.
 */
export async function rank(sections: Section[], query: string): Promise<Ranked[]> {
  const { default: MiniSearch } = await import('minisearch');
  const terms = keyTerms(query);
  const known = new Map<string, string[]>();
  const askedTerms = (word: string): string[] => {
    const asked = known.get(word) ?? termsOfWord(word).filter((term) => terms.includes(term));
    known.set(word, asked);
    return asked;
  };
  const index = new MiniSearch({ fields: ['title', 'above', 'text'], tokenize: wordsOf, processTerm: askedTerms });
  for (const [id, section] of sections.entries()) {
    index.add({ id, title: titleOf(section), above: section.trail.slice(0, -1).join(' '), text: section.text });
  }
  const found = index.search(terms.join(' '), {
    tokenize: (text) => text.split(' '),
    processTerm: (term) => term,
    boost: { title: 2, above: 0.5 },
    boostDocument: (id: number) => sections[id]?.weight ?? 1,
  });
  return found
    .slice(0, CANDIDATES)
    .flatMap(({ id, score }) => {
      const section = sections[Number(id)];
      return section ? [{ section, score: score * headingFit(section, terms) }] : [];
    })
    .toSorted((a, b) => b.score - a.score);
}
