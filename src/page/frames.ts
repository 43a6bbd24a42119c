import type { Box } from '../protocol/commands.ts';
import { findAll, findElement } from './dom/find.ts';
import { drawnBox, outOf, projectBox } from './dom/projection.ts';
import { refOf } from './dom/refs.ts';
import { contains, frameDocument, queryAll } from './dom/tree.ts';
import { isVisible } from './dom/visibility.ts';

export function closedFrames(selector?: string): string[] {
  if (window.length === 0) return [];
  const scopes = selector ? findAll(selector) : undefined;
  return queryAll('iframe')
    .filter((frame) => !frameDocument(frame) && isVisible(frame))
    .filter((frame) => scopes?.some((scope) => contains(scope, frame)) ?? true)
    .map(refOf);
}

export function boxThrough(ref: string, inner: Box): Box {
  const frame = findElement(ref);
  const { x, y, width, height } = drawnBox(frame, projectBox(outOf(frame), inner));
  return { x, y, width, height };
}
