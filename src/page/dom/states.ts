import { isEditingHost } from './roles.ts';
import { collapse, visibleText } from './text.ts';
import { isTag } from './tree.ts';

const BUTTON_TYPES = new Set(['button', 'submit', 'reset', 'image', 'checkbox', 'radio']);
const PLAIN_TYPES = new Set([...BUTTON_TYPES, 'text', 'search', 'number', 'range', 'email', 'tel', 'url']);
const ARIA_FLAGS = ['selected', 'pressed', 'busy'];

// A "show password" button turns the field into plain text; it is a secret all the same.
const passwords = new WeakSet<Element>();

export function isPassword(element: Element): boolean {
  if (element.matches('input[type=password],input[autocomplete$="-password"]')) passwords.add(element);
  return passwords.has(element);
}

export function isNativeToggle(element: Element): element is HTMLInputElement & { type: 'checkbox' | 'radio' } {
  return isTag(element, 'input') && (element.type === 'checkbox' || element.type === 'radio');
}

export function isChecked(element: Element): boolean {
  if (isNativeToggle(element)) return element.checked;
  return (element.getAttribute('aria-checked') ?? element.getAttribute('aria-pressed')) === 'true';
}

export function isDisabled(element: Element): boolean {
  return element.matches(':disabled') || element.closest('[aria-disabled="true"]') !== null;
}

export function isReadOnly(element: Element): boolean {
  return element.matches('input[readonly],textarea[readonly],[aria-readonly="true"]');
}

/** What the control holds, as a person reads it. Never a password. */
export function valueOf(element: Element, role: string | undefined): string | undefined {
  if (isTag(element, 'input')) {
    if (element.type === 'file') return [...(element.files ?? [])].map((file) => file.name).join(', ');
    return BUTTON_TYPES.has(element.type) || isPassword(element) ? undefined : element.value;
  }
  if (isTag(element, 'textarea')) return element.value;
  if (isTag(element, 'select')) return [...element.selectedOptions].map((option) => collapse(option.label)).join(', ');
  if (isTag(element, 'progress') || isTag(element, 'meter')) return element.getAttribute('value') ?? undefined;
  if (isEditingHost(element) || role === 'combobox' || role === 'textbox') return visibleText(element);
  return element.getAttribute('aria-valuetext') ?? element.getAttribute('aria-valuenow') ?? undefined;
}

export function statesOf(element: Element, role: string): string[] {
  const aria = (name: string): string | null => element.getAttribute(`aria-${name}`);
  const states = ARIA_FLAGS.filter((flag) => aria(flag) === 'true');
  if (role === 'heading')
    states.push(aria('level') ? `h${aria('level')}` : (/^h\d$/.exec(element.localName)?.[0] ?? 'h2'));
  if (isTag(element, 'input') && !PLAIN_TYPES.has(element.type)) states.push(element.type);
  if (isTag(element, 'input') && isPassword(element) && element.value) states.push('filled');
  if (isNativeToggle(element) ? element.indeterminate : aria('checked') === 'mixed') states.push('mixed');
  else if (isNativeToggle(element) ? element.checked : aria('checked') === 'true') states.push('checked');
  const expanded = isTag(element, 'summary') ? String(element.parentElement?.hasAttribute('open')) : aria('expanded');
  if (expanded) states.push(expanded === 'true' ? 'expanded' : 'collapsed');
  if (aria('current') && aria('current') !== 'false') states.push('current');
  if (aria('sort') && aria('sort') !== 'none') states.push(`sorted ${aria('sort')}`);
  if (element.matches(':disabled,[aria-disabled="true"]')) states.push('disabled');
  if (isReadOnly(element)) states.push('readonly');
  if (element.matches('[required],[aria-required="true"]')) states.push('required');
  if (aria('invalid') === 'true') states.push('invalid');
  if (element.matches('dialog:modal,[aria-modal="true"]')) states.push('modal');
  if (isTag(element, 'img') && element.complete && element.currentSrc && element.naturalWidth === 0)
    states.push('broken');
  return states;
}
