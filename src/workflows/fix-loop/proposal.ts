import { parse, type ParseError } from 'jsonc-parser';
import { isObject, type JsonObject } from '../../core/json.ts';
import type { Edit } from '../../source/edits/stage-edits.ts';

/** The change in a model's answer. */
export type Proposal = { edits: Edit[] } | { diff: string };

const FENCE = /^([ \t]*)(`{3,}|~{3,})[^\n`]*\n([\s\S]*?)^\1\2[ \t]*$/gm;
const SEARCH_REPLACE = /^<{5,9} ?SEARCH[ \t]*\n([\s\S]*?)^={5,9}[ \t]*\n([\s\S]*?)^>{5,9} ?REPLACE[ \t]*$/gm;
const DIFF_START = /^(?:diff --git |--- .+\n\+\+\+ )/m;
const PATH_LINE = /^(?:[#*\s]|\/\/)*(?:(?:file|path):[*\s]*)?`?([^\s`*:][^`*:]*?)`?[*:\s]*$/i;
const MAX_ANSWER = 200_000;

function fencedBlocks(answer: string): string[] {
  return [...answer.matchAll(FENCE)].map(([, margin = '', , body = '']) =>
    body.replaceAll(new RegExp(`^${margin}`, 'gm'), ''),
  );
}

/** Models spell the fields as the editing tools that they learned on do. */
function field(entry: JsonObject, name: RegExp): string | undefined {
  const value = Object.entries(entry).find(([key]) => name.test(key.replaceAll('_', '').toLowerCase()))?.[1];
  return typeof value === 'string' ? value : undefined;
}

function editOf(entry: unknown): Edit | undefined {
  if (!isObject(entry)) return undefined;
  const path = field(entry, /^(?:path|file(?:path|name)?)$/);
  if (path === undefined) return undefined;
  return {
    path,
    oldText: field(entry, /^(?:old(?:text|str(?:ing)?)?|search|find)$/),
    newText: field(entry, /^(?:new(?:text|str(?:ing)?)?|replace(?:ment)?)$/),
    content: field(entry, /^contents?$/),
    renameTo: field(entry, /^renameto$/),
    delete: entry.delete === true || undefined,
  };
}

function fromJson(text: string): Proposal | undefined {
  const start = text.search(/(?:\[\s*)?\{\s*"/);
  const errors: ParseError[] = [];
  const json = text.slice(start, Math.max(text.lastIndexOf('}'), text.lastIndexOf(']')) + 1);
  const value: unknown = start < 0 ? undefined : parse(json, errors, { allowTrailingComma: true });
  // Prose after the value is harmless. Any other error may mean an answer cut short, and half a change.
  if (errors[0] && !isWholeJson(json.slice(0, errors[0].offset))) return undefined;
  const diff = isObject(value) && field(value, /^(?:patch|diff)$/);
  if (diff) return { diff };
  const entries = [isObject(value) ? (value.edits ?? value.changes ?? value) : value].flat();
  const edits = entries.flatMap((entry) => editOf(entry) ?? []);
  return edits.length > 0 && edits.length === entries.length ? { edits } : undefined;
}

function isWholeJson(text: string): boolean {
  const errors: ParseError[] = [];
  parse(text, errors, { allowTrailingComma: true });
  return errors.length === 0;
}

/** Each block belongs to the last line before it that is only a path. */
function fromSearchReplace(answer: string): Proposal | undefined {
  const edits: Edit[] = [];
  let path: string | undefined;
  let from = 0;
  for (const match of answer.matchAll(SEARCH_REPLACE)) {
    const [block, oldText = '', newText = ''] = match;
    const before = answer.slice(from, match.index).split('\n');
    const names = before.flatMap((line) => (line.length < 300 && PATH_LINE.exec(line)?.[1]) || []);
    path = names.findLast((name) => /^\S*[./]\S*\w$|\/.*\.\w+$/.test(name)) ?? path;
    if (path === undefined) return undefined;
    from = match.index + block.length;
    // Without the last line break, a block also matches the end of a file that has none.
    const replacement =
      newText === '' ? { oldText, newText } : { oldText: oldText.slice(0, -1), newText: newText.slice(0, -1) };
    edits.push(oldText === '' ? { path, content: newText } : { path, ...replacement });
  }
  return edits.length > 0 ? { edits } : undefined;
}

/** The `*** Begin Patch` format is a diff with other headers. */
function withDiffHeaders(answer: string): string {
  if (!answer.includes('*** Begin Patch')) return answer;
  return answer
    .replace(/^\*\*\* Update File: (.+)\n(?:@@.*\n)?/gm, '--- a/$1\n+++ b/$1\n@@\n')
    .replace(/^\*\*\* Add File: (.+)\n/gm, '--- /dev/null\n+++ b/$1\n@@\n')
    .replace(/^\*\*\* (?:Begin Patch|End Patch|End of File)\n?/gm, '');
}

/** A sentence after an empty line ends a diff: the bullets that may follow are not removed lines. */
function unfencedDiff(answer: string): string {
  const parts = answer.split(/(?<=\n)\n+(?=(?:\*\*|#+ )?\p{Lu}\p{Ll}*[ ':*])/u);
  return parts.flatMap((part) => (DIFF_START.test(part) ? part.slice(part.search(DIFF_START)) : [])).join('');
}

/** The whole blocks before a cut would be half a change. */
function isCutShort(answer: string): boolean {
  const isOpen = (opening: string, closing: string): boolean =>
    answer.lastIndexOf(opening) > answer.lastIndexOf(closing);
  const lastFence = answer.match(/^[ \t]*(?:```|~~~).*/gm)?.at(-1) ?? '';
  return (
    answer.length > MAX_ANSWER ||
    isOpen('*** Begin Patch', '*** End Patch') ||
    isOpen('<<<<<', '>>>>>') ||
    /^\s*[`~]+(?:diff|patch|json)/.test(lastFence)
  );
}

/** Finds the change in what a model wrote: a diff, JSON edits or SEARCH/REPLACE blocks, fenced or not, among prose. */
export function readProposal(written: string): Proposal | undefined {
  const said = written.replaceAll('\r\n', '\n').replace(/^\s*<(think(?:ing)?)>[\s\S]*?<\/\1>/, '');
  if (isCutShort(said)) return undefined;
  const answer = withDiffHeaders(said);
  const replaced = fromSearchReplace(answer);
  if (replaced) return replaced;
  const blocks = fencedBlocks(answer);
  const diffs = blocks.filter((block) => DIFF_START.test(block));
  if (diffs.length > 0) return { diff: diffs.join('') };
  const parsed = blocks.flatMap((block) => fromJson(block) ?? []);
  const edits = parsed.flatMap((proposal) => ('edits' in proposal ? proposal.edits : []));
  if (parsed.length > 0) return edits.length > 0 ? { edits } : parsed[0];
  return DIFF_START.test(answer) ? { diff: unfencedDiff(answer) } : fromJson(answer);
}
