import type { FieldKind, FieldNames, Filled } from '../../protocol/dom.ts';
import { assertEnabled, hiddenError } from './aim.ts';
import { acceptState } from './changes.ts';
import { chooseInCombobox, chooseInListbox, chooseInSelect, chooseRadio, type Outcome } from './choose.ts';
import { findAll, findElement, isUsable } from './find.ts';
import { click, enterValue, giveFocus, press, typeOverSelection } from './input-events.ts';
import { nameOf } from './names.ts';
import { PageError } from './page-error.ts';
import { mention, targetOf } from './refs.ts';
import { ariaRole, FIELDS, isEditingHost } from './roles.ts';
import { isChecked, isNativeToggle, isPassword, isReadOnly, valueOf } from './states.ts';
import { clip, collapse, quote, visibleText } from './text.ts';
import { nextTask } from './timing.ts';
import { closest, contains, isInPage, isTag, queryAll, rootOf, scopesUnder } from './tree.ts';
import { isVisible, openModal } from './visibility.ts';

export const ON = /^(true|on|yes|checked|check|1)$/i;
const OFF = /^(false|off|no|unchecked|uncheck|0|)$/i;
const LONGEST_VALUE = 200;
const MOST_SLIDER_STEPS = 1000;
const FORMATS: Record<string, string> = {
  number: 'a number such as 12.5',
  range: 'a number such as 12.5',
  date: 'a date as 2030-12-31',
  time: 'a time as 23:59',
  'datetime-local': 'a date and time as 2030-12-31T23:59',
  month: 'a month as 2030-12',
  week: 'a week as 2030-W52',
  color: 'a colour as #ff8800',
};

const isRadio = (element: Element): boolean => ariaRole(element) === 'radio';

function isField(element: Element): boolean {
  const role = ariaRole(element) ?? '';
  return FIELDS.has(role) || role === 'menuitemcheckbox' || element.hasAttribute('aria-pressed');
}

export async function fill(selector: string, value: string): Promise<Filled> {
  const control = findControl(selector);
  assertFillable(control);
  const target = targetOf(control);
  const outcome = await enter(control, value);
  acceptState(control);
  const shown = isPassword(control) || outcome.value === undefined ? undefined : clip(outcome.value, LONGEST_VALUE);
  return { ...target, value: shown, accepted: outcome.accepted, names: namesOf(control) };
}

export function namesOf(field: Element): FieldNames {
  if (!field.matches('input,textarea')) return [];
  return [nameOf(field, ariaRole(field)), field.getAttribute('name') ?? '', field.id].filter(Boolean);
}

export function findControl(selector: string): Element {
  return controlOf(findField(selector));
}

/** `[name=size]` matches every radio of a group, and still names one field. */
function findField(selector: string): Element {
  const matches = findAll(selector);
  const [first] = matches;
  const isOneField =
    first && (matches.length === 1 || (isRadio(first) && matches.every((match) => groupOf(first).includes(match))));
  return isOneField ? first : findElement(selector);
}

function groupOf(radio: Element): Element[] {
  if (!isTag(radio, 'input') || !radio.name)
    return [...(radio.closest('[role=radiogroup]')?.querySelectorAll('[role=radio],[type=radio]') ?? [radio])];
  const named = rootOf(radio).querySelectorAll<HTMLInputElement>(`input[type=radio][name="${CSS.escape(radio.name)}"]`);
  return [...named].filter((other) => other.form === radio.form);
}

function fieldsIn(element: Element): Element[] {
  return queryAll('input,select,textarea,[contenteditable],[role]', scopesUnder(element)).filter(
    (inner) => isField(inner) && (isUsable(inner) || (isVisible(inner) && !inner.matches('[aria-hidden="true"]'))),
  );
}

/** The element itself, the control of a label, or the one control (or radio group) inside a wrapper. */
function controlOf(element: Element): Element {
  if (isField(element)) return element;
  if (element.matches('input[type=file]'))
    throw new PageError(`${mention(element)} takes files: use the upload action.`);
  const labelled = element.closest('label')?.control ?? closest(element, isEditingHost);
  if (labelled) return labelled;
  const fields = fieldsIn(element);
  const [first] = fields;
  if (first && fields.every(isRadio)) return element;
  if (first && fields.every((field) => contains(first, field))) return first;
  if (!first && !isVisible(element)) throw hiddenError(element);
  if (!first)
    throw new PageError(
      `${mention(element)} is not a field and holds none. A snapshot with view "forms" lists the fields.`,
    );
  const listed = fields.slice(0, 8).map((field) => `\n  ${mention(field)}`);
  throw new PageError(`${mention(element)} holds ${fields.length} fields. Name one:${listed.join('')}`);
}

function assertFillable(control: Element): void {
  if (!isUsable(control) && !isVisible(control)) throw hiddenError(control);
  assertEnabled(control);
  const isPicker = control.getAttribute('role') === 'combobox';
  if (isReadOnly(control) && !isPicker)
    throw new PageError(`${mention(control)} is read-only. If it opens a picker, click it and choose there.`);
  const modal = openModal();
  // A dialog that only calls itself modal may have put its own pop-ups outside itself, so the page must be shut off too.
  if (modal && !contains(modal, control) && (modal.matches('dialog:modal') || !isUsable(control))) {
    throw new PageError(`${mention(control)} is covered by the modal ${mention(modal)}. Close that first.`);
  }
}

/** The radios that a value chooses among: those of a radio's group, or those inside a wrapper. */
export function radiosOf(control: Element): Element[] {
  return isRadio(control) ? groupOf(control) : fieldsIn(control);
}

export function kindOf(control: Element, value: string): FieldKind {
  const role = ariaRole(control);
  if (isTag(control, 'select')) return 'select';
  if (!isField(control)) return 'radios';
  if (role === 'radio') {
    const isOption =
      groupOf(control).some((radio) => radio.getAttribute('value') === value) ||
      !/^(true|on|checked|false|off)$/i.test(value);
    return isOption ? 'radios' : 'toggle';
  }
  if (isNativeToggle(control) || control.matches('[aria-checked],[aria-pressed],[role=checkbox],[role=switch]'))
    return 'toggle';
  if (role === 'listbox') return 'listbox';
  // A search box only suggests; choosing a suggestion would change what was asked for.
  if (control.matches('[role=combobox]:not([type=search])')) return 'combobox';
  if (isTag(control, 'input') || isTag(control, 'textarea')) return 'text';
  return role === 'slider' || role === 'spinbutton' ? 'slider' : 'editor';
}

function enter(control: Element, value: string): Promise<Outcome> {
  const ways: Record<FieldKind, () => Promise<Outcome>> = {
    select: () => chooseInSelect(control as HTMLSelectElement, value),
    radios: () => chooseRadio(control, radiosOf(control), value),
    toggle: () => toggle(control, value),
    listbox: () => chooseInListbox(control, value),
    combobox: () => chooseInCombobox(control, value),
    text: () => type(control as HTMLInputElement | HTMLTextAreaElement, value),
    slider: () => slide(control, value),
    editor: () => edit(control, value),
  };
  return ways[kindOf(control, value)]();
}

async function toggle(control: Element, value: string): Promise<Outcome> {
  const wanted = ON.test(value.trim());
  if (!wanted && !OFF.test(value.trim()))
    throw new PageError(`${mention(control)} takes true or false, not ${quote(value)}.`);
  if (isChecked(control) !== wanted) {
    if (!wanted && isRadio(control))
      throw new PageError(`${mention(control)} cannot be unchecked: choose another of its group.`);
    click(control);
    await nextTask();
  }
  return { value: String(isChecked(control)), accepted: isChecked(control) === wanted };
}

/** The value as the browser writes it. One that it would discard is refused here, before the field loses what it holds. */
function wellFormed(field: HTMLInputElement | HTMLTextAreaElement, value: string): string {
  const format = FORMATS[field.type];
  if (!format) return field.type === 'textarea' ? value.replaceAll('\r\n', '\n') : value;
  const trial = document.createElement('input');
  trial.type = field.type === 'range' ? 'number' : field.type;
  trial.value = value.trim();
  const isCleared = value === '' && field.type !== 'range' && field.type !== 'color';
  const isValid = field.type === 'color' ? /^#[\da-f]{6}$/i.test(value.trim()) : trial.value !== '';
  if (!isValid && !isCleared) throw new PageError(`${mention(field)} takes ${format}, not ${quote(value)}.`);
  return trial.value;
}

async function type(field: HTMLInputElement | HTMLTextAreaElement, value: string): Promise<Outcome> {
  const wanted = wellFormed(field, value);
  const isSecret = isPassword(field);
  giveFocus(field);
  // A person cannot type past maxlength.
  enterValue(field, field.maxLength >= 0 && !FORMATS[field.type] ? wanted.slice(0, field.maxLength) : wanted);
  await nextTask();
  const successor = isInPage(field) || !field.id ? null : field.ownerDocument.getElementById(field.id);
  const held = (successor && isTag(successor, 'input') ? successor : field).value;
  const isNumeric = (field.type === 'number' || field.type === 'range') && held !== '' && wanted !== '';
  return {
    value: isSecret ? undefined : held,
    accepted: isNumeric ? Number(held) === Number(wanted) : held === wanted,
  };
}

async function edit(host: Element, value: string): Promise<Outcome> {
  if (!isEditingHost(host))
    throw new PageError(`${mention(host)} is not editable. Click it, then use the type action.`);
  giveFocus(host);
  host.ownerDocument.getSelection()?.selectAllChildren(host);
  // Editors keep a selection of their own, and update it on this event.
  host.ownerDocument.dispatchEvent(new Event('selectionchange'));
  await nextTask();
  typeOverSelection(host, value);
  await nextTask();
  const held = visibleText(host, value.length + LONGEST_VALUE);
  return { value: held, accepted: held === collapse(value) };
}

/** An ARIA slider has no value to set, only arrow keys. */
async function slide(slider: Element, value: string): Promise<Outcome> {
  const wanted = Number(value);
  if (!value.trim() || Number.isNaN(wanted))
    throw new PageError(`${mention(slider)} takes a number, not ${quote(value)}.`);
  const gap = (): number => wanted - Number(slider.getAttribute('aria-valuenow'));
  giveFocus(slider);
  for (let step = 0; step < MOST_SLIDER_STEPS && gap() !== 0; step++) {
    const before = gap();
    press(slider, before > 0 ? 'ArrowRight' : 'ArrowLeft');
    await nextTask();
    if (gap() === before || Math.sign(gap()) !== Math.sign(before)) break;
  }
  return { value: valueOf(slider, 'slider'), accepted: gap() === 0 };
}
