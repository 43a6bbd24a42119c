import { refOf } from './dom/refs.ts';
import { frameDocument, queryAll } from './dom/tree.ts';
import { isVisible } from './dom/visibility.ts';

export function closedFrames(): string[] {
  if (window.length === 0) return [];
  return queryAll('iframe')
    .filter((frame) => !frameDocument(frame) && isVisible(frame))
    .map(refOf);
}
