// What shows while an action is awaited, and may be gone by its end.
import { requestFrame, within } from '../natives.ts';
import { ariaRole } from './roles.ts';
import { visibleText } from './text.ts';
import { closest, isForeign, parentOf } from './tree.ts';
import { isExposed } from './visibility.ts';

const MOST_A_FRAME = 40;
const MOST_KEPT = 300;
const LONGEST_TEXT = 160;
/** A hidden tab draws no frames. */
const FRAME_WAIT_MS = 100;
const ANNOUNCED =
  'dialog,output,[role=dialog],[role=alertdialog],[role=alert],[role=status],[aria-live]:not([aria-live=off])';

export interface Glimpse {
  text: string;
  role: string | undefined;
  parent: Element | null;
  /** It is announced, or floats over the page, as no mere "Loading…" in a list does. */
  isMessage: boolean;
}

const floats = (element: Element): boolean => getComputedStyle(element).position === 'fixed';

/** The last text that each changed element had in a frame that was drawn. */
export class Glimpses extends Map<Element, Glimpse> {
  private isDue = false;

  /**
   * `changed` gives the elements that show something new, the latest last. `looseText` gives the words that have come
   * to stand between the children of one that was there before.
   */
  constructor(
    private readonly changed: () => Element[],
    private readonly looseText: (element: Element) => string | undefined,
  ) {
    super();
  }

  lookSoon(): void {
    if (this.isDue) return;
    this.isDue = true;
    void within(FRAME_WAIT_MS, requestFrame).then(() => {
      this.isDue = false;
      for (const element of this.changed().slice(-MOST_A_FRAME)) this.look(element);
    });
  }

  private look(element: Element): void {
    const around = element.closest(ANNOUNCED);
    const loose = around ? undefined : this.looseText(element)?.slice(0, LONGEST_TEXT);
    const text = isExposed(element) && !closest(element, isForeign) && (loose ?? visibleText(element, LONGEST_TEXT));
    if (!text) return;
    const announced = around ?? (loose ? null : element.querySelector(ANNOUNCED));
    // A spinner in a dialog's button is no dialog.
    const isInDialog = around !== element && around?.matches('dialog,[role$=dialog]');
    const isMessage = announced !== null || closest(element, floats) !== undefined;
    if (this.size >= MOST_KEPT * (isMessage ? 2 : 1) && !this.has(element)) return;
    this.set(element, {
      text,
      role: loose || isInDialog ? undefined : (ariaRole(announced ?? element) ?? undefined),
      parent: parentOf(element),
      isMessage,
    });
  }
}
