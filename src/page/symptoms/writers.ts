// Without a framework, an element's own line is only that of an empty tag. The script that filled it says more.
import { ODD_VALUE } from '../../protocol/symptoms.ts';
import { lineage } from '../dom/tree.ts';
import { framesOf } from '../stack.ts';

/** A stack is dear, and a loop writes the same value from the same line. */
const MOST_STACKS = 200;
/** Deep enough for a helper such as jQuery's `text`, and too shallow to reach the line that started a framework. */
const FRAMES_KEPT = 6;

const writers = new WeakMap<Node, Error>();
let stacksLeft = MOST_STACKS;

/** Never turns an object into text, which would run the app's code once more. */
function mayBeOdd(value: unknown): boolean {
  if (typeof value === 'string') return hasOddWord(value) && ODD_VALUE.test(value);
  return value === undefined || Number.isNaN(value) || (typeof value === 'object' && value !== null);
}

/** Far quicker on a long text than the pattern, and blind to where words begin. */
export function hasOddWord(text: string): boolean {
  return ['NaN', 'undefined', '[object', 'Invalid Date'].some((word) => text.includes(word));
}

export function watchWriters(): void {
  const setters: [object, string][] = [
    [Node.prototype, 'textContent'],
    [Element.prototype, 'innerHTML'],
    [HTMLElement.prototype, 'innerText'],
    [HTMLInputElement.prototype, 'value'],
    [HTMLAnchorElement.prototype, 'href'],
    [HTMLImageElement.prototype, 'src'],
    [Document.prototype, 'title'],
  ];
  for (const [prototype, name] of setters) {
    const native = Object.getOwnPropertyDescriptor(prototype, name);
    if (!native?.set || !native.configurable) continue;
    Object.defineProperty(prototype, name, {
      set(this: Element | Document, value: unknown) {
        native.set?.call(this, value);
        const written = (name === 'title' && this.querySelector('title')) || this;
        if (!mayBeOdd(value)) writers.delete(written);
        else if (stacksLeft-- > 0) writers.set(written, new Error());
      },
    });
  }
}

/** The stack of the script that put an odd value into the element, or into one around it. */
export function writerOf(element: Element): string | undefined {
  const error = [...lineage(element)].map((holder) => writers.get(holder)).find(Boolean);
  return error && framesOf(error)?.split('\n', FRAMES_KEPT).join('\n');
}

export function renewStacks(): void {
  stacksLeft = MOST_STACKS;
}
