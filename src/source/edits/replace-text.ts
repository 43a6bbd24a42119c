import { ToolError } from '../../core/errors.ts';
import { splitLines } from '../files/byte-text.ts';
import { nearestLines, type Target } from './nearest-lines.ts';

const PLACES_NAMED = 5;

function placesOf(text: string, part: string): number[] {
  const places: number[] = [];
  for (let at = text.indexOf(part); at >= 0 && places.length < PLACES_NAMED; at = text.indexOf(part, at + 1))
    places.push(at);
  return places;
}

function withLf(text: string): string {
  return text.replaceAll('\r\n', '\n');
}

/** Goes `length` characters on from `start`, a CRLF counting as one. */
function advance(text: string, start: number, length: number): number {
  let at = start;
  for (let left = length; left > 0; left--) at += text.startsWith('\r\n', at) ? 2 : 1;
  return at;
}

/** The ending of the line that holds this position, or of the line before where it has none. */
function endingAt(text: string, at: number): string {
  const next = text.indexOf('\n', at);
  return text[(next < 0 ? text.lastIndexOf('\n') : next) - 1] === '\r' ? '\r\n' : '\n';
}

/** Replaces only what differs, so that the lines which both texts share keep their own endings. */
function splice(text: string, start: number, oldText: string, newText: string): string {
  const shorter = Math.min(oldText.length, newText.length);
  let [lead, trail] = [0, 0];
  while (lead < shorter && oldText[lead] === newText[lead]) lead++;
  while (lead + trail < shorter && oldText.at(-1 - trail) === newText.at(-1 - trail)) trail++;
  const from = advance(text, start, lead);
  const to = advance(text, from, oldText.length - lead - trail);
  const middle = newText.slice(lead, newText.length - trail).replaceAll('\n', endingAt(text, from));
  return text.slice(0, from) + middle + text.slice(to);
}

/** Replaces the one occurrence of `oldText`, all in byte text. LF in the texts stands for the file's own line endings. */
export function replaceOnce(target: Target, oldText: string, newText: string): string {
  const { name, text } = target;
  const exact = placesOf(text, oldText);
  const [at] = exact;
  if (at !== undefined && exact.length === 1) {
    if ((oldText + newText).includes('\r')) return text.slice(0, at) + newText + text.slice(at + oldText.length);
    return splice(text, text.startsWith('\r\n', at - 1) && at > 0 ? at - 1 : at, oldText, newText);
  }
  const plain = withLf(text);
  const places = placesOf(plain, withLf(oldText));
  const [first] = places;
  if (first === undefined && at === undefined) {
    throw new ToolError(
      `oldText is not in ${name}. It must match exactly, spaces included.\n${nearestLines(target, splitLines(oldText))}`,
    );
  }
  if (first !== undefined && places.length === 1 && at === undefined) {
    return splice(text, advance(text, 0, first), withLf(oldText), withLf(newText));
  }
  const [searched, found] = at === undefined ? [plain, places] : [text, exact];
  const where = found.map((place) => searched.slice(0, place).split('\n').length).join(', ');
  throw new ToolError(
    `oldText matches more than once in ${name} (lines ${where}). Add neighbouring text that tells them apart.`,
  );
}
