import { drawnBox } from '../../dom/projection.ts';
import { make } from './make.ts';

const MARGIN = 5;
const SPOTLIGHT_MS = 1800;

/** The agent's cursor and the spotlight on its target. They follow the action; it does not wait for them. */
export class Pointer {
  readonly #cursor = make('div', 'cursor');
  readonly #label = make('span', 'label');
  readonly #spotlight = make('div', 'spotlight', this.#label);
  readonly elements = [this.#spotlight, this.#cursor];
  #glow: Animation | undefined;

  travelTo(element: Element): void {
    const { x, y, width, height } = this.#frame(element, '');
    this.#cursor.style.translate = `${x + width / 2}px ${y + height / 2}px`;
    this.#cursor.classList.add('shown');
    this.#glow = this.#spotlight.animate({ opacity: [0, 1, 1, 0], offset: [0, 0.08, 0.7, 1] }, SPOTLIGHT_MS);
  }

  /** Keeps the spotlight on the element until `hide`. */
  highlight(element: Element, label: string): void {
    this.#frame(element, label);
    this.#cursor.classList.remove('shown');
    this.#spotlight.classList.add('shown');
  }

  hide(): void {
    this.#glow?.cancel();
    for (const element of this.elements) element.classList.remove('shown');
  }

  #frame(element: Element, label: string): DOMRect {
    const box = drawnBox(element);
    this.#glow?.cancel();
    this.#label.textContent = label;
    Object.assign(this.#spotlight.style, {
      translate: `${box.x - MARGIN}px ${box.y - MARGIN}px`,
      width: `${box.width + 2 * MARGIN}px`,
      height: `${box.height + 2 * MARGIN}px`,
    });
    return box;
  }
}
