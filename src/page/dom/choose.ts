// Choosing among options: a select, a radio group, an ARIA listbox or combobox.
import { NO_OPTION_OFFERED } from '../../protocol/dom.ts';
import { assertEnabled } from './aim.ts';
import { announceChange, click, enterValue, giveFocus, press } from './input-events.ts';
import { nameOf } from './names.ts';
import { PageError } from './page-error.ts';
import { mention } from './refs.ts';
import { ariaRole } from './roles.ts';
import { rankByText } from './search.ts';
import { isChecked, isReadOnly, valueOf } from './states.ts';
import { formatCount, quote, readLines } from './text.ts';
import { nextTask, until } from './timing.ts';
import { focusedElement, isTag, queryAll, referencedBy, scopesUnder } from './tree.ts';
import { isVisible } from './visibility.ts';

const LISTED = 20;
/** How long a combobox may take to offer options: it may debounce, and then ask a server. */
const OPTIONS_TIMEOUT_MS = 2000;
const CHOICE_TIMEOUT_MS = 300;

export interface Outcome {
  value: string | undefined;
  accepted: boolean;
}

export const labelOfOption = (option: Element): string => nameOf(option, ariaRole(option));

/** By label, by value, then by a part of the label that fits one option alone. */
export function matchOption(options: Element[], wanted: string, allowsPart = true): Element | undefined {
  const [exact = [], butForCase = [], inPart = []] = rankByText(options, wanted, labelOfOption);
  const byValue = options.find(
    (option) => (option.getAttribute('value') ?? option.getAttribute('data-value')) === wanted,
  );
  return exact[0] ?? byValue ?? butForCase[0] ?? (allowsPart && inPart.length === 1 ? inPart[0] : undefined);
}

function unknownOption(control: Element, options: Element[], wanted: string): PageError {
  const alike = rankByText(options, wanted, labelOfOption).flat();
  const offered = alike.length > 1 ? alike : options;
  const listed = offered.slice(0, LISTED).map((option) => quote(labelOfOption(option), 40));
  if (offered.length > LISTED) listed.push(`and ${formatCount(offered.length - LISTED)} more`);
  const problem = alike.length > 1 ? 'has several options like' : 'has no option';
  return new PageError(`${mention(control)} ${problem} ${quote(wanted)}. Options: ${listed.join(', ') || 'none'}.`);
}

function requireOption(control: Element, options: Element[], wanted: string): Element {
  const option = matchOption(options, wanted);
  if (!option) throw unknownOption(control, options, wanted);
  assertEnabled(option);
  return option;
}

/** Several choices come as a JSON array or with commas between them, unless the whole is one option's label. */
export function splitChoices(options: Element[], value: string): string[] {
  if (value && matchOption(options, value, false)) return [value];
  try {
    const parsed: unknown = JSON.parse(value);
    if (Array.isArray(parsed)) return parsed.map(String);
  } catch {
    // Not JSON, so a plain list.
  }
  return value
    .split(',')
    .map((part) => part.trim())
    .filter(Boolean);
}

export async function chooseInSelect(select: HTMLSelectElement, value: string): Promise<Outcome> {
  const options = [...select.options];
  const wanted = select.multiple ? splitChoices(options, value) : [value];
  const chosen = new Set(wanted.map((choice) => requireOption(select, options, choice) as HTMLOptionElement));
  giveFocus(select);
  if (select.multiple) for (const option of options) option.selected = chosen.has(option);
  else for (const option of chosen) select.selectedIndex = option.index;
  announceChange(select);
  await nextTask();
  const held = [...select.selectedOptions].map((option) => option.value);
  const accepted = held.length === chosen.size && [...chosen].every((option) => held.includes(option.value));
  return { value: valueOf(select, undefined), accepted };
}

export async function chooseRadio(group: Element, radios: Element[], value: string): Promise<Outcome> {
  const radio = requireOption(group, radios, value);
  if (!isChecked(radio)) click(radio);
  await nextTask();
  const checked = radios.find(isChecked);
  return { value: checked ? labelOfOption(checked) : '', accepted: checked === radio };
}

export const isSelected = (option: Element): boolean => option.matches('[aria-selected="true"],[aria-checked="true"]');

export function optionsIn(containers: Element[]): Element[] {
  return queryAll('[role=option],[role=treeitem]', containers.flatMap(scopesUnder)).filter(isVisible);
}

export async function chooseInListbox(listbox: Element, value: string): Promise<Outcome> {
  const options = optionsIn([listbox]);
  const isMultiple = listbox.matches('[aria-multiselectable="true"]');
  const chosen = (isMultiple ? splitChoices(options, value) : [value]).map((choice) =>
    requireOption(listbox, options, choice),
  );
  for (const option of isMultiple ? options : chosen) {
    if (isSelected(option) === chosen.includes(option)) continue;
    click(option);
    await nextTask();
  }
  const held = options.filter(isSelected);
  return {
    value: held.map(labelOfOption).join(', '),
    accepted: held.length === chosen.length && chosen.every(isSelected),
  };
}

/** Where a combobox takes typing, if it does. */
export function inputOf(combobox: Element): HTMLInputElement | undefined {
  const inner = isTag(combobox, 'input')
    ? combobox
    : combobox.querySelector('input:not([type=hidden],[aria-hidden=true])');
  return inner && isTag(inner, 'input') && !isReadOnly(inner) ? inner : undefined;
}

export async function chooseInCombobox(combobox: Element, value: string): Promise<Outcome> {
  const input = inputOf(combobox);
  const unrelated = new Set(combobox.matches('[aria-expanded="true"]') ? [] : optionsIn([combobox.ownerDocument.body]));
  const offered = (): Element[] => {
    const popups = ['aria-controls', 'aria-owns'].flatMap((attribute) => referencedBy(combobox, attribute));
    return popups.length > 0
      ? optionsIn(popups)
      : optionsIn([combobox.ownerDocument.body]).filter((option) => !unrelated.has(option));
  };
  const isOpen = (): boolean => combobox.matches('[aria-expanded="true"]') || offered().length > 0;

  if (!isOpen()) click(input ?? combobox);
  await nextTask();
  if (input) {
    giveFocus(input);
    enterValue(input, value);
    await nextTask();
    if (!value) return { value: input.value, accepted: input.value === '' };
  }
  if (!isOpen()) press(input ?? combobox, 'ArrowDown');
  // Typing may still change the options; without it, the first that show are all there are.
  await until(() => (input ? matchOption(offered(), value) : offered().length > 0), OPTIONS_TIMEOUT_MS);
  const options = offered();
  const option = matchOption(options, value);
  if (!option) {
    // A search box with suggestions takes any text.
    if (input && options.length === 0)
      return { value: `${input.value} ${NO_OPTION_OFFERED}`, accepted: input.value === value };
    const error = unknownOption(combobox, options, value);
    // An open list may have taken the focus, and would stand in the way of the next action.
    press(focusedElement() ?? combobox, 'Escape');
    throw error;
  }
  assertEnabled(option);
  const label = labelOfOption(option);
  click(option);
  await nextTask();
  const read = (): string => input?.value || valueOf(combobox, 'combobox') || textAround(combobox);
  const isShown = (): boolean => {
    const shown = read().toLowerCase();
    return shown !== '' && (shown.includes(label.toLowerCase()) || label.toLowerCase().includes(shown));
  };
  const accepted = (await until(isShown, CHOICE_TIMEOUT_MS)) ?? false;
  return { value: read(), accepted };
}

/** Some widgets clear their input and show the choice beside it. */
function textAround(input: Element): string {
  const wrappers = [input.parentElement, input.parentElement?.parentElement];
  const substitute = (element: Element): string | undefined =>
    element.matches('[aria-hidden="true"]') ? '' : undefined;
  return (
    wrappers
      .map((wrapper) => (wrapper ? readLines(wrapper, { limit: 300, substitute }).join(', ') : ''))
      .find(Boolean) ?? ''
  );
}
