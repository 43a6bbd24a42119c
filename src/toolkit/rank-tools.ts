import type { SearchOptions } from 'minisearch';
import type { Entry } from './catalog.ts';

const FILLER = new Set(
  'a an and any are be by can do does for from how i in is it its me my of on or our please that the this to want we what which with'.split(
    ' ',
  ),
);

const MATCHING: SearchOptions = {
  boost: { name: 3, keywords: 2 },
  prefix: (term) => term.length > 3,
  fuzzy: (term) => (term.length > 5 ? 1 : false),
};

/** Enough stemming for "tests", "testing" and "tested" to meet. */
function stem(term: string): string | undefined {
  const word = term.toLowerCase();
  if (FILLER.has(word)) return undefined;
  if (word.length <= 3) return word;
  return word
    .replace(/ies$/, 'y')
    .replace(/(?:(?<=...)ing|(?<=...)ed|(?<!s)s)$/, '')
    .replace(/(?<=...)e$/, '')
    .replace(/([bgmnpt])\1$/, '$1');
}

export interface Ranking {
  /** Best first. */
  ranked: Entry[];
  /** Set if they are likely to be beside the point: the words of the task that no tool has. */
  foreign?: string[];
}

export async function rankTools(entries: Entry[], query: string): Promise<Ranking> {
  const { default: MiniSearch } = await import('minisearch');
  const index = new MiniSearch({
    fields: ['name', 'aliases', 'keywords', 'description', 'toolset'],
    processTerm: stem,
  });
  index.addAll(
    entries.map(({ name, tool, toolset }, id) => {
      const { description, keywords = '' } = tool;
      return { id, name, toolset, description, keywords, aliases: Object.keys(tool.aliases ?? {}).join(' ') };
    }),
  );
  const scores = new Map<number, number>();
  const words = [...new Set(query.toLowerCase().match(/[\p{L}\d]+/gu))].filter(stem);
  const matched = new Map<number, number>();
  const foreign: string[] = [];
  for (const word of words) {
    const hits = index.search(word, MATCHING);
    if (hits.length === 0) foreign.push(word);
    // A rare word decides: a common one, such as "check", must not win by standing in a tool's every field.
    const rarity = Math.log(1 + entries.length / hits.length);
    const best = hits[0]?.score ?? 1;
    for (const hit of hits) {
      const id = Number(hit.id);
      matched.set(id, (matched.get(id) ?? 0) + 1);
      scores.set(id, (scores.get(id) ?? 0) + rarity * (hit.score / best) ** 0.25);
    }
  }
  const ranked = [...scores].toSorted(([, a], [, b]) => b - a).flatMap(([id]) => entries[id] ?? []);
  const wanted = query.trim();
  const named = entries.filter(({ name, tool }) => name === wanted || Object.hasOwn(tool.aliases ?? {}, wanted));
  // A task names things of the user's own, but one shared word among as many foreign ones is chance.
  const isChance = named.length === 0 && Math.max(0, ...matched.values()) <= 1 && 2 * foreign.length >= words.length;
  return { ranked: [...new Set([...named, ...ranked])], foreign: isChance ? foreign : undefined };
}
