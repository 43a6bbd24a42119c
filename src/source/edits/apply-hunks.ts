import { ToolError } from '../../core/errors.ts';
import { decoded, endingOf, splitLines, withoutEnding } from '../files/byte-text.ts';
import { cutShort, stopsEarly } from './cut-patch.ts';
import type { Hunk, HunkLine } from './file-patch.ts';
import { LineIndex } from './line-index.ts';
import { nearestLines, type Target } from './nearest-lines.ts';

const BOM = '\xef\xbb\xbf';
const PLACES_NAMED = 5;

/** Decoded, because a diff that passed through a reply has U+FFFD for bytes that are not UTF-8. */
const exactKey = (line: string): string => decoded(withoutEnding(line));
const looseKey = (line: string): string => decoded(line).trimEnd();

function side(lines: HunkLine[], without: '+' | '-'): string[] {
  return lines.filter(({ mark }) => mark !== without).map(({ text }) => text);
}

/** Hunks are placed in the file as it was, so their order does not matter and their context may overlap. */
class Patching {
  private readonly exact: LineIndex;
  private loose?: LineIndex;
  private readonly removed = new Set<number>();
  /** By the index of the line that they go before. */
  private readonly inserted = new Map<number, string[]>();
  private endIsStated = false;

  constructor(
    private readonly target: Target,
    private readonly lines: string[],
  ) {
    this.exact = new LineIndex(lines.map(exactKey));
  }

  add(hunk: Hunk, number: number): void {
    const name = `${this.target.name}: hunk ${number}${hunk.header && ` (${hunk.header})`}`;
    const old = side(hunk.lines, '+');
    let at = this.place(hunk, old, name);
    if (hunk.missing && stopsEarly(hunk, this.lines.slice(at + old.length)))
      throw cutShort(`${name} has fewer lines than its header counts`, 'correct the counts, or write a bare @@');
    if (this.isApplied(hunk, old, at)) throw new ToolError(`${name} is already in the file.`);
    // A diff that has every byte of the old lines right is trusted with the endings of the new ones.
    const isLiteral =
      old.length > 0
        ? old.every((line, offset) => line === this.lines[at + offset])
        : hunk.isGit || this.lines.length === 0;
    const own = new Set<number>();
    for (const { mark, text } of hunk.lines) {
      const clashes = mark === '-' ? this.removed.has(at) : mark === '+' && this.inserted.has(at) && !own.has(at);
      if (clashes) throw new ToolError(`${name} changes line ${at + 1}, as an earlier hunk does. Join the two.`);
      if (!text.endsWith('\n')) this.endIsStated = true;
      if (mark === '-') this.removed.add(at);
      if (mark !== '+') {
        at++;
        continue;
      }
      if (!own.has(at)) this.inserted.set(at, []);
      own.add(at);
      this.inserted.get(at)?.push(isLiteral || !text.endsWith('\n') ? text : withoutEnding(text) + this.endingNear(at));
    }
  }

  result(): string {
    const kept = [...this.lines, ''].flatMap((line, at) => [
      ...(this.inserted.get(at) ?? []),
      ...(line === '' || this.removed.has(at) ? [] : [line]),
    ]);
    const ending = this.endingNear(this.lines.length);
    const text = kept.map((line, at) => (at < kept.length - 1 && !line.endsWith('\n') ? line + ending : line)).join('');
    const lackedNewline = this.lines.at(-1)?.endsWith('\n') === false;
    return lackedNewline && !this.endIsStated ? withoutEnding(text) : text;
  }

  private endingNear(at: number): string {
    return [at - 1, at, at - 2].map((index) => endingOf(this.lines[index] ?? '')).find(Boolean) ?? '\n';
  }

  private place(hunk: Hunk, old: string[], name: string): number {
    const { start, counted } = hunk;
    if (old.length === 0) {
      if (this.lines.length === 0) return 0;
      if (counted && start !== undefined && start <= this.lines.length) return start;
      throw new ToolError(`${name} has no context, so its place is unknown. Include the lines around it.`);
    }
    const wanted = old.map(exactKey);
    if (counted && start !== undefined && this.exact.matchesAt(wanted, start)) return start;
    let places = this.exact.find(wanted, PLACES_NAMED);
    if (places.length === 0) {
      this.loose ??= new LineIndex(this.lines.map(looseKey));
      places = this.loose.find(old.map(looseKey), PLACES_NAMED);
    }
    const [only, second] = places;
    if (only !== undefined && second === undefined) return only;
    if (second !== undefined) {
      const where = places.map((place) => place + 1).join(', ');
      throw new ToolError(
        `${name} matches more than one place (lines ${where}). Add context lines that tell them apart.`,
      );
    }
    const now = side(hunk.lines, '-').map(exactKey);
    const hint = now.length > 1 && this.exact.find(now, 1).length > 0 ? ' It may be applied already.' : '';
    throw new ToolError(`${name} does not match the file.${hint}\n${nearestLines(this.target, old)}`);
  }

  /** Lines added at the edge of a hunk leave its context whole, so a second run would add them again. */
  private isApplied({ lines }: Hunk, old: string[], at: number): boolean {
    const isAtEdge = lines[0]?.mark === '+' || lines.at(-1)?.mark === '+';
    if (old.length === 0 || !isAtEdge || lines.some(({ mark }) => mark === '-')) return false;
    const leading = lines.findIndex(({ mark }) => mark === ' ');
    return this.exact.matchesAt(side(lines, '-').map(exactKey), at - leading);
  }
}

/** The target's byte text with the hunks applied. Throws a ToolError that names the first hunk that does not fit. */
export function applyHunks(target: Target, hunks: Hunk[]): string {
  const knowsBom = hunks.some(({ lines }) => lines.some(({ mark, text }) => mark !== '+' && text.startsWith(BOM)));
  const bom = target.text.startsWith(BOM) && !knowsBom ? BOM : '';
  const patching = new Patching(target, splitLines(target.text.slice(bom.length)));
  for (const [index, hunk] of hunks.entries()) patching.add(hunk, index + 1);
  return bom + patching.result();
}
