import type { Entry } from './catalog.ts';

const FILLER = new Set(
  'a an and any are be by can do does for from how i in is it its me my of on or our please that the this to want we what which with'.split(
    ' ',
  ),
);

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
  const hits = index.search(query, {
    boost: { name: 3, keywords: 2 },
    prefix: (term) => term.length > 3,
    fuzzy: (term) => (term.length > 5 ? 1 : false),
  });
  const wanted = query.trim();
  const named = entries.filter(({ name, tool }) => name === wanted || Object.hasOwn(tool.aliases ?? {}, wanted));
  return [...new Set([...named, ...hits.flatMap((hit) => entries[hit.id as number] ?? [])])];
}
