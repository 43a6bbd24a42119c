import type { Field, FillPlan } from '../../protocol/dom.ts';
import { inputOf, isSelected, labelOfOption, matchOption, optionsIn, splitChoices } from './choose.ts';
import { findControl, kindOf, namesOf, ON, radiosOf } from './fill.ts';
import { labelsOf } from './names.ts';
import { refOf, targetOf } from './refs.ts';
import { isChecked, isNativeToggle, isPassword } from './states.ts';
import { focusedElement } from './tree.ts';
import { isVisible } from './visibility.ts';

/** In pixels. A smaller input is there for screen readers only. */
const SMALLEST_TARGET = 4;

/** A styled checkbox or radio hides its input, and the mouse must go for the label. */
function handleOf(toggle: Element): Element {
  const label = isNativeToggle(toggle) ? labelsOf(toggle).find(isVisible) : undefined;
  const { opacity, pointerEvents } = getComputedStyle(toggle);
  const isTiny = toggle.getBoundingClientRect().width < SMALLEST_TARGET;
  return label && (isTiny || !isVisible(toggle) || opacity === '0' || pointerEvents === 'none') ? label : toggle;
}

function chosenAmong(options: Element[], value: string, isMultiple: boolean): Element[] {
  return (isMultiple ? splitChoices(options, value) : [value]).flatMap((choice) => matchOption(options, choice) ?? []);
}

export function planFill(selector: string, value: string): FillPlan {
  const control = findControl(selector);
  const plan = (method: FillPlan['method'], elements = [control]): FillPlan => ({ method, refs: elements.map(refOf) });
  switch (kindOf(control, value)) {
    case 'text':
    case 'editor':
      return plan('fill');
    case 'slider':
      return plan('slide');
    case 'select': {
      const { options, multiple } = control as HTMLSelectElement;
      const chosen = chosenAmong([...options], value, multiple).map(labelOfOption);
      return { ...plan('select'), options: chosen.length > 0 || multiple ? chosen : [value] };
    }
    case 'radios':
      return plan('check', chosenAmong(radiosOf(control), value, false).map(handleOf));
    case 'toggle': {
      const wanted = ON.test(value.trim());
      if (control.hasAttribute('aria-pressed')) return plan('click', isChecked(control) === wanted ? [] : [control]);
      return plan(wanted ? 'check' : 'uncheck', [handleOf(control)]);
    }
    case 'listbox': {
      const options = optionsIn([control]);
      const isMultiple = control.matches('[aria-multiselectable="true"]');
      const chosen = chosenAmong(options, value, isMultiple);
      const isWrong = (option: Element): boolean => isSelected(option) !== chosen.includes(option);
      return plan('click', (isMultiple ? options : chosen).filter(isWrong));
    }
    case 'combobox': {
      const input = inputOf(control);
      return input ? plan('search', [input]) : plan('pick');
    }
  }
}

export function describeField(selector: string | undefined): Field | undefined {
  const field = selector === undefined ? focusedElement() : findControl(selector);
  return field ? { ...targetOf(field), isPassword: isPassword(field), names: namesOf(field) } : undefined;
}

export function concealField(selector: string): void {
  (findControl(selector) as HTMLElement).style.setProperty('-webkit-text-security', 'disc', 'important');
}
