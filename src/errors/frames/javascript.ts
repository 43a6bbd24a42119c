import { MODULE_SCHEME } from '../../core/bundlers.ts';
import { frameAt, LONGEST_FRAME, type Frame } from '../../core/frame.ts';

const MAX_FRAMES = 60;
/** Made up by an engine, so not to be found in the source. */
const GENERATED_NAME = /<anonymous>|<computed>|<unknown>|^eval$/;
/** The helper that runs an `async` function for an old target. It is in no source, though it has the file's name. */
const LOWERED_ASYNC = new RegExp(
  String.raw`^ {4}at (?:Generator|step .*\n {4}at Object)\.(?:next|throw) .*\n` +
    String.raw` {4}at (?:(?:fulfilled|rejected) .*|.*\n {4}at new Promise .*\n {4}at (?:\w+\.)?__a(?:waiter|sync) .*)`,
  'gm',
);
const GECKO_FRAME = new RegExp(String.raw`^([^@\s]*)@((?:https?|file|blob|${MODULE_SCHEME}[\w-]*):.+)$`);

/** A function's name as the source has it, if it does. */
export function sourceName(printed = ''): string | undefined {
  const name = printed.replace(/^(?:Object|Module|Proxy|HTML\w+)\.|\s\[as .*$/g, '');
  return !name || GENERATED_NAME.test(name) ? undefined : name;
}

/** One line of a JavaScript stack trace, in the form of V8, of Firefox and Safari, or of Vitest. */
export function parseFrame(line: string): Frame | undefined {
  if (line.length > LONGEST_FRAME) return undefined;
  const text = line.trim().replace(/ \{$|,$/, '');
  if (text.startsWith('❯ ')) return frameAt(text.replace(/^❯ (?:[\w.<>]+ )?/, ''));
  if (!text.startsWith('at ')) {
    const gecko = GECKO_FRAME.exec(text);
    return gecko ? frameAt(gecko[2] ?? '', gecko[1] || undefined) : undefined;
  }
  const rest = text.replace(/^at (?:async )?/, '');
  // The first bracket opens the place: a later one belongs to a folder such as `app/(shop)`.
  const open = rest.endsWith(')') ? rest.indexOf(' (') : -1;
  return open < 0 ? frameAt(rest) : frameAt(rest.slice(open + 2, -1), sourceName(rest.slice(0, open)));
}

export function parseStack(stack: string | undefined): Frame[] {
  const frames: Frame[] = [];
  for (const [line] of (stack ?? '').replace(LOWERED_ASYNC, '').matchAll(/[^\n]+/g)) {
    const frame = parseFrame(line);
    if (frame && frames.push(frame) === MAX_FRAMES) break;
  }
  return frames;
}
