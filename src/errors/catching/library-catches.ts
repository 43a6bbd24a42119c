import { tokenizer, tokTypes } from 'acorn';
import { quietly } from '../../core/errors.ts';
import type { OwnScripts } from './code.ts';
import type { Exchange, PausedFrame } from './exchange.ts';

/** Whether a `try` with a `catch` is open at an offset of a function's text. A library is too large to parse. */
function isGuarded(text: string, offset: number): boolean {
  const open: { isTry: boolean; start: number }[] = [];
  let [last, hasGuarded] = [tokTypes.eof, false];
  for (const { type, start } of tokenizer(text, { ecmaVersion: 'latest' })) {
    if (hasGuarded && type === tokTypes._catch) return true;
    if (start >= offset && !open.some((block) => block.isTry && block.start < offset)) return false;
    if (type === tokTypes.braceL || type === tokTypes.dollarBraceL) open.push({ isTry: last === tokTypes._try, start });
    const closed = type === tokTypes.braceR ? open.pop() : undefined;
    [last, hasGuarded] = [type, !!closed?.isTry && closed.start < offset && start >= offset];
  }
  return false;
}

function offsetIn(text: string, { lineNumber, columnNumber = 0 }: PausedFrame['location']): number {
  let start = 0;
  for (let line = 0; line < lineNumber; line++) start = text.indexOf('\n', start) + 1;
  return start + columnNumber;
}

/** Whether one of these frames of a library takes what is thrown above it. If it throws that on, the engine says so. */
export function* catchesItself(frames: PausedFrame[], scripts: OwnScripts): Exchange<boolean> {
  const texts = new Map<string, string>();
  for (const { location, functionLocation } of frames) {
    if (!functionLocation) continue;
    const text = texts.get(location.scriptId) ?? (yield* scripts.textOf(location.scriptId));
    texts.set(location.scriptId, text);
    const start = offsetIn(text, functionLocation);
    if (quietly(() => isGuarded(text.slice(start), offsetIn(text, location) - start))) return true;
  }
  return false;
}
