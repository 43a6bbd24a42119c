import { lineage } from '../dom/tree.ts';

/** Lets `look` scroll the element about, and puts all back before the page draws again. */
export function keepingScroll<Result>(element: Element, look: () => Result): Result {
  const before = [...lineage(element)].map((box) => ({ box, left: box.scrollLeft, top: box.scrollTop }));
  try {
    return look();
  } finally {
    for (const { box, left, top } of before) {
      if (box.scrollLeft !== left || box.scrollTop !== top) box.scrollTo({ left, top, behavior: 'instant' });
    }
  }
}
