// What a browser does about a key that no handler has prevented. It does none of it for an event made by a script.
import { announceChange, giveFocus } from '../../dom/input-events.ts';
import { scrollsAlong } from '../../dom/panes.ts';
import { defaultButtonOf } from '../../dom/submit.ts';
import { closest, contains, isTag, queryAll, rootOf } from '../../dom/tree.ts';
import { isVisible, openModal } from '../../dom/visibility.ts';
import type { Key } from './keys.ts';
import { FOCUSABLE } from './mouse.ts';

const BUTTON = 'button,summary,input[type=button],input[type=submit],input[type=reset],input[type=image]';
const TOGGLE = 'input[type=checkbox],input[type=radio]';
const EDITS: Record<string, [inputType: string, command: string]> = {
  Backspace: ['deleteContentBackward', 'delete'],
  Delete: ['deleteContentForward', 'forwardDelete'],
  Enter: ['insertParagraph', 'insertParagraph'],
};
const CARET_MOVES: Record<string, [direction: string, granularity: string]> = {
  ArrowLeft: ['backward', 'character'],
  ArrowRight: ['forward', 'character'],
  ArrowUp: ['backward', 'line'],
  ArrowDown: ['forward', 'line'],
  Home: ['backward', 'lineboundary'],
  End: ['forward', 'lineboundary'],
};
/** In heights of the viewport. */
const SCROLLS: Record<string, number> = {
  ArrowUp: -0.05,
  ArrowDown: 0.05,
  PageUp: -0.9,
  PageDown: 0.9,
  Home: -1e4,
  End: 1e4,
};
const SHORTCUTS: Record<string, string> = { a: 'selectAll', z: 'undo', y: 'redo' };

export function actOnKey(target: Element, key: Key): void {
  const name = key.key;
  const shortcut = (key.ctrlKey || key.metaKey) && SHORTCUTS[name.toLowerCase()];
  if (shortcut) target.ownerDocument.execCommand(shortcut);
  else if (name === 'Tab') moveFocus(target, key.shiftKey ? -1 : 1);
  else if (name === 'Escape') dismiss();
  else if (name === 'Enter' && target.matches(`${BUTTON},a[href]`)) (target as HTMLElement).click();
  else if (name === 'Enter' && isTag(target, 'input')) submitFrom(target);
  else if (name.startsWith('Arrow') && stepValue(target, name)) announceChange(target);
  else if (target.matches(':read-write')) edit(target, key);
  else if (SCROLLS[name]) scrollFrom(target, SCROLLS[name] * innerHeight);
}

export function actOnRelease(target: Element, { key }: Key): void {
  if (key === ' ' && target.matches(`${BUTTON},${TOGGLE}`)) (target as HTMLElement).click();
}

function edit(target: Element, { key, ctrlKey, metaKey, shiftKey }: Key): void {
  const { ownerDocument } = target;
  const move = CARET_MOVES[key];
  if (move) return ownerDocument.getSelection()?.modify(shiftKey ? 'extend' : 'move', ...move);
  const data = /^.$/u.test(key) && !ctrlKey && !metaKey ? key : undefined;
  const isLineBreak = key === 'Enter' && (shiftKey || isTag(target, 'textarea'));
  const named = isLineBreak ? 'insertLineBreak' : data && 'insertText';
  const [inputType, command] = named ? [named, named] : (EDITS[key] ?? []);
  // Rich editors take over at `beforeinput`. `execCommand` edits as typing does, and fires `input` itself.
  const init = { bubbles: true, cancelable: true, composed: true, inputType, data };
  if (command && target.dispatchEvent(new InputEvent('beforeinput', init)))
    ownerDocument.execCommand(command, false, data);
}

function submitFrom(field: HTMLInputElement): void {
  const { form } = field;
  if (!form) return;
  const button = defaultButtonOf(form);
  if (button) button.click();
  else HTMLFormElement.prototype.requestSubmit.call(form);
}

/** True if the control holds another value now, and has yet to say so. */
function stepValue(control: Element, arrow: string): boolean {
  const forward = arrow === 'ArrowDown' || arrow === 'ArrowRight';
  if (isTag(control, 'select')) {
    const options = [...control.options].filter((option) => !option.disabled);
    const next = options[options.findIndex((option) => option.selected) + (forward ? 1 : -1)];
    return next !== undefined && (next.selected = true);
  }
  if (!isTag(control, 'input')) return false;
  if (control.type === 'radio') {
    const group = [...rootOf(control).querySelectorAll<HTMLInputElement>('input[type=radio]:enabled')].filter(
      ({ name, form }) => name === control.name && form === control.form,
    );
    const next = group.at((group.indexOf(control) + (forward ? 1 : -1)) % group.length);
    if (next) giveFocus(next);
    next?.click();
    return false;
  }
  if (control.type !== 'range' && !(control.type === 'number' && /Up|Down/.test(arrow))) return false;
  control.stepUp(/Up|Right/.test(arrow) ? 1 : -1);
  return true;
}

function moveFocus(from: Element, step: 1 | -1): void {
  const modal = openModal();
  const isStop = (element: HTMLElement): boolean =>
    (element.tabIndex >= 0 || (element.isContentEditable && !element.hasAttribute('tabindex'))) &&
    !element.matches(':disabled,[inert],[inert] *') &&
    isVisible(element) &&
    (!modal?.matches(':modal') || contains(modal, element));
  const rank = ({ tabIndex }: HTMLElement): number => (tabIndex > 0 ? tabIndex : Number.MAX_SAFE_INTEGER);
  const stops = (queryAll(FOCUSABLE) as HTMLElement[])
    .filter((element) => element === from || isStop(element))
    .sort((a, b) => rank(a) - rank(b));
  const index = stops.indexOf(from as HTMLElement);
  const next = stops.at(index < 0 ? Math.min(step, 0) : (index + step) % stops.length);
  if (next) giveFocus(next);
  if (next && isTag(next, 'input')) next.select();
}

function dismiss(): void {
  const popover = queryAll(':popover-open:not([popover=manual])').at(-1) as HTMLElement | undefined;
  const modal = openModal();
  if (popover) popover.hidePopover();
  else if (modal && isTag(modal, 'dialog') && modal.dispatchEvent(new Event('cancel', { cancelable: true })))
    modal.close();
}

function scrollFrom(target: Element, top: number): void {
  (closest(target, (pane) => scrollsAlong(pane, 'down')) ?? window).scrollBy({ top, behavior: 'instant' });
}
