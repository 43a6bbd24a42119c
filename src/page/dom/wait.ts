import type { Sought, Wait } from '../../protocol/dom.ts';
import { hiddenError } from './aim.ts';
import { findAll, findElement } from './find.ts';
import { PageError } from './page-error.ts';
import { mention } from './refs.ts';
import { elementsWithText } from './search.ts';
import { valueOf } from './states.ts';
import { clip, quote, textPattern, visibleText } from './text.ts';
import { until } from './timing.ts';
import { pageRoot, scopesUnder } from './tree.ts';
import { isVisible } from './visibility.ts';

function showsText(element: Element, pattern: RegExp): boolean {
  if (pattern.test(valueOf(element, undefined) ?? '')) return true;
  return elementsWithText(pattern, scopesUnder(element)).some(isVisible);
}

/** Grows to end the waits that nobody wants any more. */
let waits = 0;

export function shows({ selector, text }: Sought): boolean {
  const pattern = text ? textPattern(text) : undefined;
  const candidates = selector ? findAll(selector) : [pageRoot()];
  return candidates.some((element) => isVisible(element) && (!pattern || showsText(element, pattern)));
}

export function stopWaiting(): void {
  waits += 1;
}

export async function waitFor({ selector, text, gone = false, timeoutMs }: Wait): Promise<void> {
  if (!selector && !text) throw new PageError('Nothing to wait for: give a selector, a text or both.');
  const own = waits;
  if (await until(() => waits !== own || shows({ selector, text }) !== gone, timeoutMs)) return;

  const awaited = [text && `the text ${quote(text)}`, selector && clip(selector, 100)].filter(Boolean).join(' in ');
  const verdict = `After ${timeoutMs} ms, ${awaited} ${gone ? 'is still shown' : 'has not appeared'}.`;
  throw new PageError(selector && !gone ? `${verdict} ${whatIsThere(selector)}` : verdict);
}

function whatIsThere(selector: string): string {
  try {
    const element = findElement(selector);
    return isVisible(element)
      ? `${mention(element)} shows ${quote(visibleText(element))}.`
      : hiddenError(element).message;
  } catch (error) {
    if (error instanceof PageError) return error.message;
    throw error;
  }
}
