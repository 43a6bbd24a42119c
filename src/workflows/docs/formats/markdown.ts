import { cutAtHeadings, linesOf, slugOf, type Heading, type Section } from '../section.ts';

const LAYOUT_TAG =
  /<\/?(?:a|b|br|details|div|h\d|img|p|picture|source|span|summary|sup|Image|AppOnly|PagesOnly)\b[^<>]*>/g;
const CONTENTS_ENTRY = /^\s*(?:[-*+]|\d+\.)?\s*\[[^\]]*\]\(#[^)]*\)$/;
const LINK_DEFINITION = /^\[[^\]]+\]:\s+\S+/;
const HIDDEN_BLOCKS = [
  ['<style', '</style>'],
  ['<!--', '-->'],
  ['{/*', '*/}'],
] as const;

/** The fence that is open after this line, given the one that was open before it. */
export function fenceAfter(line: string, open: string | undefined): string | undefined {
  const [, marks, rest = ''] = /^\s*(`{3,}|~{3,})(.*)$/.exec(line) ?? [];
  if (marks === undefined) return open;
  if (open === undefined) return rest.includes('```') ? undefined : marks;
  return marks.startsWith(open) && !rest.trim() ? undefined : open;
}

/** Without what costs tokens and tells a reader nothing: badges, link targets, layout, table padding. */
function prose(line: string): string {
  if (CONTENTS_ENTRY.test(line) || LINK_DEFINITION.test(line)) return '';
  const plain = line
    .replace(/!\[[^\]]*\](?:\([^)]*\)|\[[^\]]*\])/g, '')
    .replace(/(`[^`]*`)|\[([^[\]]*)\]\([^)]*\)/g, '$1$2')
    .replace(new RegExp(`(\`[^\`]*\`)|${LAYOUT_TAG.source}`, 'g'), '$1');
  return (plain.startsWith('|') ? plain.replace(/ {2,}/g, ' ').replace(/-{4,}/g, '---') : plain).trimEnd();
}

function titleOf(heading: string): string {
  return heading.replace(/\{[.#][^}]*\}$|\s#+$|`|\*\*/g, '').trim();
}

/** Blanks the front matter but for its description, and gives its title. */
function takeFrontMatter(lines: string[]): string | undefined {
  const end = lines[0] === '---' ? lines.indexOf('---', 1) : -1;
  let title: string | undefined;
  for (let index = 0; index <= end; index++) {
    const [, key, value = ''] = /^(\w+):\s*['"]?(.*?)['"]?$/.exec(lines[index] ?? '') ?? [];
    if (key === 'title') title = value;
    lines[index] = key === 'description' ? value : '';
  }
  return title;
}

export function markdownSections(file: string, text: string): Section[] {
  const lines = linesOf(text);
  const pageTitle = takeFrontMatter(lines);
  const headings: Heading[] = pageTitle ? [{ start: 0, body: 0, level: 1, title: pageTitle }] : [];
  let fence: string | undefined;
  let hiddenUntil: string | undefined;
  let [followsTypeScript, isRepeat] = [false, false];
  let named: string | undefined;
  for (const [index, raw] of lines.entries()) {
    const wasCode = fence !== undefined;
    if (!hiddenUntil) fence = fenceAfter(raw, fence);
    if (fence && !wasCode) {
      // Next's docs give each example in TypeScript and then again in JavaScript.
      isRepeat = followsTypeScript && /^\W+jsx? .*\bswitcher\b/.test(raw);
      followsTypeScript = /^\W+tsx? .*\bswitcher\b/.test(raw);
    }
    if (wasCode || fence) {
      if (isRepeat) lines[index] = '';
      continue;
    }
    hiddenUntil ??= HIDDEN_BLOCKS.find(([start]) => raw.startsWith(start))?.[1];
    if (hiddenUntil) {
      if (raw.includes(hiddenUntil)) hiddenUntil = undefined;
      lines[index] = '';
      continue;
    }
    named = /^<a (?:name|id)="([^"]+)"/.exec(raw)?.[1] ?? named;
    // Indented lines may be code, as in older docs, and stay as they are.
    const line = /^ {4}\s*[^\s*-]/.test(raw) ? raw : prose(raw);
    lines[index] = CONTENTS_ENTRY.test(raw) ? '' : line;
    const [, hashes, hashed] = /^ {0,3}(#{1,6})\s+(.+)$/.exec(line) ?? [];
    const isUnderline = /^(?:={3,}|-{3,})$/.test(line) && /^[^\s|#>`-]/.test(lines[index - 1] ?? '');
    if (!hashes && !isUnderline) continue;
    const title = titleOf(hashed ?? lines[index - 1] ?? '');
    const level = hashes?.length ?? (line.startsWith('=') ? 1 : 2);
    headings.push({ start: hashes ? index : index - 1, body: index + 1, level, title, anchor: named ?? slugOf(title) });
    named = undefined;
  }
  return cutAtHeadings(file, lines, headings);
}
