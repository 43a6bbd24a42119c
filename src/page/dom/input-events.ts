// The events that a person's input causes, for the places where no real mouse or keyboard is at hand.
import { focusedElement } from './tree.ts';

const BUBBLING = { bubbles: true, composed: true };
const CANCELLABLE = { ...BUBBLING, cancelable: true };

export function giveFocus(element: Element): void {
  const previous = focusedElement();
  if (previous === element) return;
  (element as HTMLElement).focus();
  if (element.ownerDocument.hasFocus() || focusedElement() !== element) return;
  // A window in the background moves the focus without telling the page.
  previous?.dispatchEvent(new FocusEvent('blur', { relatedTarget: element }));
  previous?.dispatchEvent(new FocusEvent('focusout', { ...BUBBLING, relatedTarget: element }));
  element.dispatchEvent(new FocusEvent('focus', { relatedTarget: previous }));
  element.dispatchEvent(new FocusEvent('focusin', { ...BUBBLING, relatedTarget: previous }));
}

/** The whole sequence, since menus variously open on pointerdown, mousedown or click. */
export function click(element: Element): void {
  const box = element.getBoundingClientRect();
  const mouse = { ...CANCELLABLE, clientX: box.x + box.width / 2, clientY: box.y + box.height / 2, detail: 1 };
  const pointer = { ...mouse, pointerType: 'mouse', pointerId: 1, isPrimary: true };
  element.dispatchEvent(new PointerEvent('pointermove', pointer));
  element.dispatchEvent(new PointerEvent('pointerdown', { ...pointer, buttons: 1 }));
  if (element.dispatchEvent(new MouseEvent('mousedown', { ...mouse, buttons: 1 }))) giveFocus(element);
  element.dispatchEvent(new PointerEvent('pointerup', pointer));
  element.dispatchEvent(new MouseEvent('mouseup', mouse));
  element.dispatchEvent(new MouseEvent('click', mouse));
}

const KEY_CODES = { Enter: 13, Escape: 27, ArrowLeft: 37, ArrowRight: 39, ArrowDown: 40 };

/** False when the app prevented the key's default action. */
export function press(element: Element, key: keyof typeof KEY_CODES): boolean {
  const init = { ...CANCELLABLE, key, code: key, keyCode: KEY_CODES[key], which: KEY_CODES[key] };
  let proceeds = element.dispatchEvent(new KeyboardEvent('keydown', init));
  if (proceeds && key === 'Enter')
    proceeds = element.dispatchEvent(new KeyboardEvent('keypress', { ...init, charCode: 13 }));
  element.dispatchEvent(new KeyboardEvent('keyup', init));
  return proceeds;
}

export function announceChange(element: Element): void {
  element.dispatchEvent(new Event('input', BUBBLING));
  element.dispatchEvent(new Event('change', { bubbles: true }));
}

function insertion(text: string): InputEventInit {
  return { ...BUBBLING, inputType: text ? 'insertText' : 'deleteContentBackward', data: text || null };
}

export function enterValue(field: HTMLInputElement | HTMLTextAreaElement, value: string): void {
  // A framework may watch the element's own `value` property and ignore an event that follows a write to it.
  Reflect.set(Object.getPrototypeOf(field) as object, 'value', value, field);
  field.dispatchEvent(new InputEvent('input', insertion(value)));
  // Search boxes of the jQuery school listen for this alone.
  field.dispatchEvent(new KeyboardEvent('keyup', { ...BUBBLING, key: 'Unidentified' }));
  field.dispatchEvent(new Event('change', { bubbles: true }));
}

/** Replaces the selection. Rich editors take over at `beforeinput`; the others follow the browser's own edit. */
export function typeOverSelection(host: Element, text: string): void {
  if (!host.dispatchEvent(new InputEvent('beforeinput', { ...insertion(text), cancelable: true }))) return;
  host.ownerDocument.execCommand(text ? 'insertText' : 'delete', false, text);
}
