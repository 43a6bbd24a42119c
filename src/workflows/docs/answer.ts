import { ToolError } from '../../core/errors.ts';
import { excerptOf } from './excerpt.ts';
import { rank } from './rank.ts';
import type { Section } from './section.ts';
import { keyTerms, keyWords, termsOfWord } from './terms.ts';

export interface Question {
  query: string;
  /** The most sections to quote. */
  limit: number;
  /** The cap on the whole reply. */
  maxChars: number;
}

interface Pointer {
  title: string;
  /** `file:line` or a URL. */
  source: string;
}

export interface Passage extends Pointer {
  text: string;
}

export interface Answer {
  results: Passage[];
  /** The next best sections, not quoted. */
  related: Pointer[];
  /** Words of the question that none of the quoted sections holds. */
  unmatched: string[];
}

export type Locate = (section: Section, line: number) => string;

const FIRST_CHARS = 2000;
const LATER_CHARS = 900;
const RELATED = 4;
/** Of the best score: below these a section is not worth quoting, or even naming. */
const QUOTED_SHARE = 0.45;
const NAMED_SHARE = 0.25;
/** A section shorter than this mostly introduces those under it. */
const INTRODUCTION_CHARS = 500;

export function assertSearchable(query: string): void {
  if (keyTerms(query).length > 0) return;
  throw new ToolError('The query has no words to search for. Name the symbol in words, such as "optional chaining".');
}

function subsectionsOf(section: Section, sections: Section[]): Section[] {
  const after = sections.includes(section) ? sections.slice(sections.indexOf(section) + 1) : [];
  const end = after.findIndex(({ file, trail }) => file !== section.file || trail.length <= section.trail.length);
  return end < 0 ? after : after.slice(0, end);
}

function titleOf({ trail }: Section): string {
  return (trail.length > 3 ? [trail[0], ...trail.slice(-2)] : trail).join(' > ');
}

/** Alike for a section and its copy elsewhere, such as a method in an interface and in its class. */
function gistOf({ trail, text }: Section): string {
  return `${trail.at(-1)}\n${text.trim().slice(0, 300)}`;
}

/** Quotes sections in the order given. A short one goes on into those under it, which are then not quoted again. */
export function quote(chosen: Section[], sections: Section[], question: Question, locate: Locate): Passage[] {
  const terms = keyTerms(question.query);
  const wanted = FIRST_CHARS + LATER_CHARS * (Math.min(chosen.length, question.limit) - 1);
  const scale = Math.min(1, (question.maxChars * 0.7) / wanted);
  const shown = new Set<string>();
  const passages: Passage[] = [];
  for (const section of chosen) {
    if (passages.length === question.limit) break;
    const own = section.text.trim();
    if (shown.has(gistOf(section))) continue;
    const room = Math.ceil((passages.length === 0 ? FIRST_CHARS : LATER_CHARS) * scale);
    let whole = section.text.trimEnd();
    for (const child of own.length < INTRODUCTION_CHARS ? subsectionsOf(section, sections) : []) {
      if (whole.length > room) break;
      // A declaration's text names it; a heading's does not.
      whole += `\n${child.anchor === undefined ? '' : `### ${child.trail.at(-1)}`}\n${child.text}`;
      if (whole.length <= room) shown.add(gistOf(child));
    }
    const { text, offset } = excerptOf(whole, own.length < INTRODUCTION_CHARS ? [] : terms, room);
    shown.add(gistOf(section));
    if (text) passages.push({ title: titleOf(section), source: locate(section, section.line + offset), text });
  }
  return passages;
}

/** The few sections that answer a question. `complete` may add to the text of those that are about to be quoted. */
export async function answer(
  sections: Section[],
  question: Question,
  locate: Locate,
  complete?: (quoted: Section[]) => Promise<void>,
): Promise<Answer> {
  const ranked = await rank(sections, question.query);
  const within = (share: number): Section[] =>
    ranked.filter(({ score }) => score >= (ranked[0]?.score ?? 0) * share).map(({ section }) => section);
  const quoted = within(QUOTED_SHARE);
  const withFollowing = (section: Section): Section[] =>
    section.text.trim().length < INTRODUCTION_CHARS
      ? [section, ...subsectionsOf(section, sections).slice(0, RELATED)]
      : [section];
  await complete?.(quoted.slice(0, question.limit + 1).flatMap(withFollowing));
  const results = quote(quoted, sections, question, locate);
  const titles = new Set(results.map(({ title }) => title));
  const related = within(NAMED_SHARE)
    .filter((section) => !titles.has(titleOf(section)) && titles.add(titleOf(section)))
    .slice(0, RELATED)
    .map((section) => ({ title: titleOf(section), source: locate(section, section.line) }));
  const held = new Set(results.flatMap(({ title, text }) => keyTerms(`${title} ${text}`)));
  const unmatched = keyWords(question.query).filter((word) => !held.has(termsOfWord(word)[0] ?? ''));
  return { results, related, unmatched };
}
