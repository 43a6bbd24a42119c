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

/** The tools that fit a task, best first. */
export async function rankTools(entries: Entry[], query: string): Promise<Entry[]> {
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
  for (const word of new Set(query.toLowerCase().match(/[\p{L}\d]+/gu))) {
    const hits = index.search(word, MATCHING);
    // A rare word decides: a common one, such as "check", must not win by standing in a tool's every field.
    const rarity = Math.log(1 + entries.length / hits.length);
    const best = hits[0]?.score ?? 1;
    for (const hit of hits) {
      const id = Number(hit.id);
      scores.set(id, (scores.get(id) ?? 0) + rarity * (hit.score / best) ** 0.25);
    }
  }
  const ranked = [...scores].toSorted(([, a], [, b]) => b - a).flatMap(([id]) => entries[id] ?? []);
  const wanted = query.trim();
  const named = entries.filter(({ name, tool }) => name === wanted || Object.hasOwn(tool.aliases ?? {}, wanted));
  return [...new Set([...named, ...ranked])];
}
