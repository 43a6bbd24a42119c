// This bundle is apart from the page script. Refs are that script's, so they are reached through it, never imported.
import type { Target } from '../../protocol/dom.ts';
import { cssHint, labelOf } from '../dom/names.ts';

function runtime(): NonNullable<Window['__webdev']> {
  if (!window.__webdev) throw new Error('the page script is missing');
  return window.__webdev;
}

export function addModule(name: string, methods: object): void {
  runtime().modules.set(name, methods);
}

export function moduleNamed(name: string): object | undefined {
  return runtime().modules.get(name);
}

export function elementOf(ref: string): Element {
  return runtime().element(ref);
}

export function refOf(element: Element): string {
  return runtime().refOf(element);
}

export function targetOf(element: Element): Target {
  return { ref: refOf(element), label: element.matches('html,body') ? element.localName : labelOf(element) };
}

/** For messages: `div.card e12`. */
export function hintOf(element: Element): string {
  return `${cssHint(element)} ${refOf(element)}`;
}
