import { elementAt } from '../../dom/aim.ts';
import { labelOf } from '../../dom/names.ts';
import { make } from './make.ts';
import type { Pointer } from './pointer.ts';

interface Picking {
  layer: HTMLElement;
  pointer: Pointer;
  prompt: string;
  /** Aborted when the picking ends, by either side. */
  picking: AbortController;
}

/** The element that the person clicks next. The app hears nothing of that click. */
export function pickElement({ layer, pointer, prompt, picking }: Picking): Promise<Element | undefined> {
  // The sheet takes the mouse from frames and disabled controls, which would keep their events to themselves.
  const sheet = make('div', 'sheet', make('p', 'prompt', prompt, make('kbd', '', 'Esc to cancel')));
  layer.prepend(sheet);
  layer.classList.add('picking');
  let picked: Element | undefined;

  function listen<Type extends keyof WindowEventMap>(type: Type, act?: (event: WindowEventMap[Type]) => void): void {
    const listener = (event: WindowEventMap[Type]): void => {
      if (!event.isTrusted) return;
      event.preventDefault();
      event.stopImmediatePropagation();
      act?.(event);
    };
    addEventListener(type, listener, { capture: true, signal: picking.signal });
  }
  for (const type of ['pointerdown', 'pointerup', 'mousedown', 'mouseup'] as const) listen(type);
  listen('pointermove', (event) => {
    const element = elementAt(event);
    if (element) pointer.highlight(element, labelOf(element));
  });
  listen('click', (event) => {
    picked = elementAt(event);
    picking.abort();
  });
  listen('keydown', ({ key }) => key === 'Escape' && picking.abort());

  return new Promise((resolve) => {
    picking.signal.addEventListener('abort', () => {
      sheet.remove();
      layer.classList.remove('picking');
      pointer.hide();
      resolve(picked);
    });
  });
}
