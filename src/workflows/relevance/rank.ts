import { roleOf, titleOf, type FileRole } from '../../core/file-roles.ts';
import { listed, positionAt } from '../../core/text.ts';
import type { Workspace } from '../../core/workspace.ts';
import { readCorpus, visitAll, type Corpus } from './corpus.ts';
import { findHits, folded, passages, worthOf, type Hit } from './hits.ts';
import { ImportGraph } from './import-graph.ts';
import { parseQuery, wordsOf, type Query, type Term } from './query.ts';
import { definedNames, indexOfName } from './symbols.ts';

export interface RankedFile {
  path: string;
  /** Comparable only within one ranking. */
  score: number;
  /** Why it is here: `defines useCart`. */
  reasons: string[];
  /** The lines that bear most on the task, best first. */
  lines: number[];
}

export interface Ranking {
  files: RankedFile[];
  corpus: Corpus;
  graph: ImportGraph;
}

export interface RankOptions {
  signal: AbortSignal;
  /** Rank only the files in this folder. */
  within?: string;
}

/** How many files get the closer, slower look. */
const SHORTLIST = 150;
const GRAPH_SEEDS = 8;
const LINES_KEPT = 12;

/** What a match is worth, by where it is. */
const WEIGHT = { title: 1.6, folder: 0.5, symbol: 0.6, passage: 0.6, phrase: 0.4, neighbour: 0.12 };
const BM25 = { saturation: 1.2, lengthEffect: 0.6 };

/** How likely a file of each kind is the one to work on, and the words with which a task asks for that kind. */
const PRIORS: Record<FileRole, [prior: number, askedBy?: RegExp]> = {
  code: [1],
  style: [0.75, /\b(?:css|styl\w+|colou?r|font|margin|padding|spacing|overflows?|align\w*)\b/i],
  config: [0.65, /\b(?:config\w*|docker\w*|ci|workflow|dependenc\w+|lint\w*|build)\b/i],
  test: [0.5, /\b(?:tests?|specs?)\b/i],
  migration: [0.5, /\bmigrations?\b/i],
  docs: [0.4, /\b(?:docs?|documentation|readme|changelog)\b/i],
  data: [0.5],
  translation: [0.35, /\b(?:translat\w+|wording|typo)\b/i],
  generated: [0.2],
};

type Worth = (term: Term) => number;

interface Candidate extends RankedFile {
  text: string;
  hits: Hit[];
  /** Offsets of what the task quotes or names exactly. */
  exact: number[];
}

function rarity(count: number, total: number): number {
  return Math.log(1 + (total - count + 0.5) / (count + 0.5));
}

/** A name's worth: what its matching words are worth, less for each of its words that the task lacks. */
function nameScore(name: string, terms: Term[], worth: Worth): number {
  const hits = findHits(name, terms);
  const covered = Math.min(1, new Set(hits.map(({ start }) => start)).size / Math.max(1, wordsOf(name).length));
  return worthOf(hits, worth) * (0.4 + 0.6 * covered);
}

function wordScore({ path, text, hits }: Candidate, terms: Term[], worth: Worth, meanLength: number): number {
  const counts = new Map<Term, number>();
  for (const { term, strength } of hits) counts.set(term, (counts.get(term) ?? 0) + strength ** 3);
  const damping = BM25.saturation * (1 - BM25.lengthEffect + (BM25.lengthEffect * text.length) / meanLength);
  const content = [...counts].reduce((sum, [term, count]) => sum + (1.5 * worth(term) * count) / (count + damping), 0);
  const inPath = worthOf(findHits(path, terms), worth);
  return content + (inPath && WEIGHT.folder * inPath + WEIGHT.title * nameScore(titleOf(path), terms, worth));
}

/** Adds what the file defines, and how close together the task's words stand in it. */
function lookCloser(file: Candidate, terms: Term[], worth: Worth): void {
  const { text, hits } = file;
  const [symbol] = definedNames(text)
    .map((name) => ({ name, score: nameScore(name, terms, worth) }))
    .sort((a, b) => b.score - a.score);
  const isImport = ({ start }: Hit): boolean =>
    /^(?:import|use|from|\} from) /.test(text.slice(text.lastIndexOf('\n', start) + 1, start + 1));
  const best = passages(
    hits.filter((hit) => !isImport(hit)),
    worth,
  );
  const inPhrase = hits.flatMap((hit, index) => {
    const next = hits[index + 1];
    const follows = next && next.start - hit.end <= 1 && terms.indexOf(next.term) === terms.indexOf(hit.term) + 1;
    return follows ? [hit, next] : [];
  });
  file.score +=
    WEIGHT.symbol * (symbol?.score ?? 0) +
    WEIGHT.passage * (best[0]?.score ?? 0) +
    WEIGHT.phrase * worthOf(inPhrase, worth);

  const strong = best.filter(({ score }) => score >= 0.6 * (best[0]?.score ?? 0)).map(({ offset }) => offset);
  const offsets = [...new Set([...file.exact, ...strong])].slice(0, LINES_KEPT * 3);
  file.lines = [...new Set([...file.lines, ...offsets.map((offset) => positionAt(text, offset).line)])].slice(
    0,
    LINES_KEPT,
  );
  const own = [...findHits(file.path, terms), ...hits].filter(({ strength }) => strength === 1).map(({ term }) => term);
  const words = [...new Set(own)].sort((a, b) => worth(b) - worth(a)).map(({ word }) => word);
  if (file.reasons.length === 0 && symbol?.score && symbol.name !== titleOf(file.path)) {
    file.reasons.push(`defines ${symbol.name}`);
  }
  if (words.length > 0) file.reasons.push(`mentions ${listed(words.slice(0, 4))}`);
}

/** The key under which a translation file holds this text: code has the key, not the text. */
function translationKey({ path, text }: Candidate, offset: number): string[] {
  if (roleOf(path) !== 'translation') return [];
  const key = /([\w.-]{5,})['"]?\s*(?::|=>)\s*['"]/.exec(text.slice(text.lastIndexOf('\n', offset) + 1, offset))?.[1];
  return key && /[a-z][A-Z_.-]/.test(key) ? [key] : [];
}

/** Rewards what the task spells out: identifiers and quoted text. The fewer files have it, the more it counts. */
function scoreExact(files: Candidate[], query: Query): void {
  const reward = (
    find: (text: string) => number,
    describe: (file: Candidate, at: number) => [number, string],
  ): void => {
    const found = files.map((file) => ({ file, at: find(file.text) })).filter(({ at }) => at >= 0);
    for (const { file, at } of found) {
      const [weight, reason] = describe(file, at);
      file.score += weight * rarity(found.length, files.length);
      file.reasons.push(reason);
      file.exact.push(at);
    }
  };
  const keys = new Set<string>();
  for (const literal of query.literals) {
    reward(
      (text) => folded(text).indexOf(literal),
      (file, at) => {
        for (const key of translationKey(file, at)) keys.add(key);
        return [literal.includes(' ') ? 4 : 1.5, `has "${literal}"`];
      },
    );
  }
  for (const name of [...query.identifiers, ...[...keys].slice(0, 3)]) {
    reward(
      (text) => indexOfName(text, name),
      ({ path, text }) =>
        titleOf(path) === name || definedNames(text).includes(name)
          ? [5, `defines ${name}`]
          : [keys.has(name) ? 3 : 1.5, `uses ${name}`],
    );
  }
}

/** A file gains from a strong file that it imports or that imports it; less where that one has many such neighbours. */
function spreadOverImports(ranked: Candidate[], graph: ImportGraph): void {
  const gains = new Map<Candidate, { gain: number; reason: string }>();
  for (const seed of ranked.slice(0, GRAPH_SEEDS)) {
    const imported = ranked.filter(({ path }) => graph.importsOf(seed.path).includes(path));
    const importers = ranked.filter(({ path }) => graph.importsOf(path).includes(seed.path));
    for (const [group, relation] of [
      [imported, 'imported by'],
      [importers, 'imports'],
    ] as const) {
      for (const file of group) {
        const gain = (WEIGHT.neighbour * seed.score) / Math.sqrt(group.length);
        if (gain > (gains.get(file)?.gain ?? 0)) gains.set(file, { gain, reason: `${relation} ${titleOf(seed.path)}` });
      }
    }
  }
  for (const [file, { gain, reason }] of gains) {
    file.score += gain;
    file.reasons.push(reason);
  }
}

/** Puts first the files that the task names, unless the name fits many. */
function liftNamed(files: Candidate[], query: Query, root: string): void {
  const top = files.reduce((most, { score }) => Math.max(most, score), 1);
  for (const { path, line } of query.paths) {
    const named = files.filter((file) => `/${root}/${file.path}`.endsWith(`/${path}`));
    for (const file of named.length <= 3 ? named : named.filter((other) => other.path === path)) {
      file.score += 5 * top;
      file.reasons.unshift('named in the task');
      if (line) file.lines.push(line);
    }
  }
}

/** The files that bear on a task, best first, by its words, the symbols they define and the import graph. */
export async function rankFiles(
  workspace: Workspace,
  task: string,
  { signal, within = '.' }: RankOptions,
): Promise<Ranking> {
  const query = parseQuery(task);
  const { terms } = query;
  const inScope = (file: string): boolean => within === '.' || file.startsWith(`${within}/`);
  const promise = (file: string): number => (inScope(file) ? 100 + 2 * findHits(file, terms).length : 0);
  const corpus = await readCorpus(workspace, signal, promise);

  const files: Candidate[] = [];
  const filesWith = new Map<Term, number>();
  await visitAll(corpus.texts, signal, ([path, text]) => {
    if (!inScope(path)) return;
    const hits = findHits(text, terms);
    files.push({ path, text, hits, score: 0, reasons: [], lines: [], exact: [] });
    // Fifty translations of one sentence do not make its words common.
    if (roleOf(path) === 'translation') return;
    const present = new Set(hits.filter(({ strength }) => strength === 1).map(({ term }) => term));
    for (const term of present) filesWith.set(term, (filesWith.get(term) ?? 0) + 1);
  });
  // A word that no file has can match only through synonyms, which are then not as rare as it is.
  const worths = new Map(
    terms.map((term) => [term, term.weight * rarity(filesWith.get(term) ?? files.length / 10, files.length)]),
  );
  const worth: Worth = (term) => worths.get(term) ?? 0;
  const meanLength = files.reduce((sum, { text }) => sum + text.length, 1) / files.length;
  const priorOf = ({ path }: Candidate): number => {
    const [prior, askedBy] = PRIORS[roleOf(path)];
    return askedBy?.test(task) ? 1 : prior;
  };

  await visitAll(files, signal, (file) => (file.score = wordScore(file, terms, worth, meanLength)));
  scoreExact(files, query);
  liftNamed(files, query, workspace.root.absolute.replaceAll('\\', '/'));
  const shortlist = files
    .filter(({ score }) => score > 0)
    .map((file) => ({ file, weighted: file.score * priorOf(file) }))
    .sort((a, b) => b.weighted - a.weighted)
    .slice(0, SHORTLIST)
    .map(({ file }) => file);
  for (const file of shortlist) {
    lookCloser(file, terms, worth);
    file.score *= priorOf(file);
  }
  const byScore = (a: Candidate, b: Candidate): number => b.score - a.score;
  const graph = new ImportGraph(workspace, corpus.texts);
  spreadOverImports(shortlist.sort(byScore), graph);
  const ranked = shortlist.sort(byScore).map(({ path, score, reasons, lines }) => ({ path, score, reasons, lines }));
  return { files: ranked, corpus, graph };
}
