import path from 'node:path';
import { textOf } from '../../../core/files.ts';
import { declarationSections } from '../formats/declarations.ts';
import { markdownSections } from '../formats/markdown.ts';
import { rstSections } from '../formats/rst.ts';
import type { Section } from '../section.ts';

/** A package's files by their path in it. Each is read only if it is wanted. */
export type PackageFiles = Map<string, () => string | undefined>;

const PROSE = /\.(?:mdx?|markdown|rst)$|^readme(?:\.txt)?$/i;
const DECLARATIONS = /\.(?:d\.[cm]?ts|php)$/;
const NOT_DOCS =
  /(?:^|\/)(?:node_modules|vendor|compiled|tests?|__tests__|fixtures)\/|(?:^|\/)(?:licen[cs]e|code_of_conduct|contributing|third-?party)[^/]*$/i;
const HISTORY = /(?:^|\/)(?:change(?:log|s)|history|releases?|news)[^/]*$/i;
const TRANSLATION = /readme[._-](?!md|markdown|rst|txt|en\b)[\w-]+\.\w+$/i;
const MAX_CHARS = 16_000_000;
const MAX_FILES = 5000;

export async function filesIn(folder: string): Promise<PackageFiles> {
  const { glob } = await import('tinyglobby');
  const ignore = ['**/node_modules/**', 'vendor/**'];
  const names = await glob('**/*', { cwd: folder, ignore, followSymbolicLinks: false, deep: 10 });
  return new Map(names.map((name) => [name, () => textOf(path.join(folder, name))]));
}

export function isProse(name: string): boolean {
  return PROSE.test(name);
}

function sectionsOf(name: string, shownAs: string, text: string): Section[] {
  const split = isProse(name) ? (name.endsWith('.rst') ? rstSections : markdownSections) : declarationSections;
  const weight = HISTORY.test(name) ? 0.25 : isProse(name) ? 1 : 0.5;
  return split(shownAs, text).map((section) => ({ ...section, weight }));
}

/** The sections of a package's docs, then of its declarations, nearest the top first, and how many files did not fit. */
export function readSections(files: PackageFiles, prefix: string): { sections: Section[]; unread: number } {
  const order = (name: string): number => (isProse(name) ? 0 : 100) + name.split('/').length;
  const names = [...files.keys()]
    .filter((name) => (isProse(name) || DECLARATIONS.test(name)) && !NOT_DOCS.test(name) && !TRANSLATION.test(name))
    .toSorted((a, b) => order(a) - order(b) || a.length - b.length || a.localeCompare(b));
  // Packages often ship the same declarations for each module format.
  const seen = new Set<string>();
  const perFile: Section[][] = [];
  let size = 0;
  for (const name of names.slice(0, MAX_FILES)) {
    if (size > MAX_CHARS) break;
    const text = files.get(name)?.() ?? '';
    size += text.length;
    perFile.push(seen.has(text) ? [] : sectionsOf(name, prefix + name, text));
    seen.add(text);
  }
  return { sections: perFile.flat(), unread: names.length - perFile.length };
}
