import { assertEnabled } from './aim.ts';
import { findElement } from './find.ts';
import { press } from './input-events.ts';
import { PageError } from './page-error.ts';
import { mention } from './refs.ts';
import { closest, isTag, rootOf } from './tree.ts';
import { takeRefusals, watchValidation } from './validation.ts';

const SUBMITTER = 'button:not([type=button],[type=reset]),input[type=submit],input[type=image]';

/** A field named "elements" or "requestSubmit" shadows the form's own property. */
function controlsOf(form: HTMLFormElement): HTMLInputElement[] {
  return [...(Reflect.get(HTMLFormElement.prototype, 'elements', form) as Iterable<HTMLInputElement>)];
}

/** The button that Enter in a field of the form clicks. */
export function defaultButtonOf(form: HTMLFormElement): HTMLInputElement | undefined {
  return controlsOf(form).find((control) => control.matches(SUBMITTER));
}

export function submit(selector: string): { invalid: string[] } {
  const element = findElement(selector);
  const form =
    (element as Partial<HTMLInputElement>).form ??
    (closest(element, (ancestor) => isTag(ancestor, 'form')) as HTMLFormElement | undefined) ??
    element.querySelector('form');
  if (!form) {
    if (!element.matches('input,textarea,[contenteditable]'))
      throw new PageError(`${mention(element)} is not in a form. Click the button that sends it.`);
    // A field without a form can only be listening for the key.
    press(element, 'Enter');
    return { invalid: [] };
  }
  const isTyped =
    element.matches('input:not([role=combobox],[type=checkbox],[type=radio])') && !element.matches(SUBMITTER);
  if (isTyped && !press(element, 'Enter')) return { invalid: [] };

  const submitter = element.matches(SUBMITTER) ? (element as HTMLButtonElement) : defaultButtonOf(form);
  const isValid = controlsOf(form).every((control) => !control.willValidate || control.validity.valid);
  if (submitter && (isValid || form.noValidate || submitter.formNoValidate)) assertEnabled(submitter);
  const listening = new AbortController();
  watchValidation(rootOf(form), listening.signal);
  // Enter clicks the default button, so its click handlers run too. Behind a disabled one, the invalid fields say why.
  if (submitter && !submitter.matches(':disabled')) submitter.click();
  else HTMLFormElement.prototype.requestSubmit.call(form);
  listening.abort();
  const { blocked, reported } = takeRefusals(form);
  return { invalid: [...blocked, ...reported] };
}
