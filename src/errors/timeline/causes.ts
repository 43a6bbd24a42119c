import type { App } from '../../core/app.ts';
import type { Diagnostic } from '../../core/diagnostic.ts';
import { literalPattern } from '../../core/text.ts';
import { Messages } from '../messages.ts';
import { isLibrary } from '../source-maps/source-paths.ts';

const CHANNEL_PREFIX = /^(?:(?:Unhandled rejection:|Uncaught|\w*Error(?: \[\w+\])?:) )+/;
const CLASS_PREFIX = /^(?:[\w\\.:]+(?: \[\w+\])?: )+/;
const COMPARED_LENGTH = 150;

function gistOf({ message }: Diagnostic): string {
  return message
    .replace(CHANNEL_PREFIX, '')
    .replace(/ \(cause: .*/s, '')
    .slice(0, COMPARED_LENGTH);
}

/** A place with a note may be no more than a guess. */
function isPlaced({ line, note }: Diagnostic): boolean {
  return line !== undefined && note === undefined;
}

/** One fault, told twice: by a server's log and by the page, or as an exception and in the console. */
export function isSameCause(a: Diagnostic, b: Diagnostic): boolean {
  if (a.source === 'network' || b.source === 'network') return false;
  const isSameFile = a.file !== undefined && a.file === b.file;
  if (a.source === 'build' || b.source === 'build')
    return a.source === b.source && isSameFile && (a.line === b.line || !a.line || !b.line);
  const [one, other] = [gistOf(a), gistOf(b)];
  if (!isPlaced(a) || !isPlaced(b)) return one === other;
  return isSameFile && a.line === b.line && (holds(one, other) || holds(other, one));
}

/** `row 10` does not hold `row 1`. */
function holds(text: string, part: string): boolean {
  return new RegExp(`(?<!\\w)${literalPattern(part)}${part.length < COMPARED_LENGTH ? '(?!\\w)' : ''}`).test(text);
}

/** Wherever each is placed. A log words an exception in its own way, with more or less around the sentence. */
export function isSameMessage(a: Diagnostic, b: Diagnostic): boolean {
  const [one = '', other = ''] = [a, b].map(({ message }) =>
    message.replace(CLASS_PREFIX, '').slice(0, COMPARED_LENGTH),
  );
  return one === other || (one !== '' && holds(b.message, one)) || (other !== '' && holds(a.message, other));
}

/** The earlier account, with the later one's place if it has none itself. */
export function withPlaceOf<Told extends Diagnostic>(told: Told, other: Diagnostic): Told {
  if (!other.file || (told.file && (isPlaced(told) || !isPlaced(other)))) return told;
  const { file, line, column, excerpt, callers, note } = other;
  return { ...told, file, line, column, function: other.function, excerpt, callers, note, unmapped: undefined };
}

/** Each fault once. A server's account wins, since it shows on which side the code ran. */
export function distinctCauses<Told extends Diagnostic>(app: App, errors: Told[]): Told[] {
  const followsFrom = (effect: Told, cause: Told): boolean =>
    app.use(Messages).facts.some((facts) => facts.follows?.(gistOf(effect), gistOf(cause)));
  const kept: Told[] = [];
  for (const error of errors) {
    if (errors.some((other) => other !== error && followsFrom(error, other))) continue;
    const index = kept.findIndex((other) => isSameCause(error, other));
    const earlier = kept[index];
    if (!earlier) kept.push(error);
    else if (error.source === 'server' && earlier.source !== 'server') kept[index] = withPlaceOf(error, earlier);
    else kept[index] = withPlaceOf(earlier, error);
  }
  return kept;
}

/** A bundler may go on telling of a file's error for a while after the file has gone. */
export function isOfDeletedFile({ file, unmapped }: Diagnostic): boolean {
  return !file && unmapped !== undefined && !isLibrary(unmapped);
}
