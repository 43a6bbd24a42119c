import facts from 'virtual:facts';
import { FOREIGN, closest } from '../dom/tree.ts';

/** What shows only in development, our own HUD included, and so is never audited. */
export const TOOLING = [FOREIGN, ...facts.debugBars].join();

export function isTooling(element: Element): boolean {
  return element.matches(TOOLING);
}

export function isInTooling(element: Element): boolean {
  return closest(element, isTooling) !== undefined;
}
