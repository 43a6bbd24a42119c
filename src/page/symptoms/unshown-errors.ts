import hooks from 'virtual:hooks';
import type { UnshownErrors } from '../../protocol/symptoms.ts';
import { refOf } from '../dom/refs.ts';

const MOST = { depth: 5, fields: 5, message: 100 };
/** A form that checks as one types shows these before its first submit. */
const ALERTS =
  ':is(p,span,div,small,li):is([role=alert],[class*=rror],[class*=invalid],[class*=destructive],[class*=text-red],[class*=danger]):not(:has(*))';

let submitted: HTMLFormElement | undefined;
/** What each form said before its first submit. */
const firstLines = new WeakMap<Element, Set<string>>();

const linesOf = (form: HTMLElement): string[] => `${form.innerText}`.split('\n').filter((line) => line.trim());

export function watchSubmits(): void {
  const note = (event: Event): void => {
    submitted = event.composedPath()[0] as HTMLFormElement;
    if (!firstLines.has(submitted)) firstLines.set(submitted, new Set(linesOf(submitted)));
  };
  addEventListener('submit', Object.assign(note, { isOurs: true }), true);
}

/** An error is its message, or an object with the `type` of its rule and perhaps a message. */
function fieldsOf(errors: unknown, path: string[]): UnshownErrors['fields'] {
  if (typeof errors === 'string') return errors ? [{ path: path.join('.'), message: errors }] : [];
  if (typeof errors !== 'object' || !errors || errors instanceof Node || path.length > MOST.depth) return [];
  const { type, message } = errors as { type?: unknown; message?: unknown };
  if ('ref' in errors || (typeof type === 'string' && typeof message === 'string'))
    return [{ path: path.join('.'), message: typeof message === 'string' ? message : '', rule: String(type) }];
  return Object.entries(errors).flatMap(([key, inner]) => fieldsOf(inner, [...path, key]));
}

/** An app may word an error itself, or translate it: then the form has gained a line, or there is no message to show. */
function unshownAmong(all: UnshownErrors['fields'], form: HTMLFormElement): UnshownErrors['fields'] {
  if (all.length === 0) return [];
  const page = document.body.innerText;
  const shown = all.filter(({ message }) => message && page.includes(message));
  const others = all.filter((field) => !shown.includes(field));
  const alerts = [...form.querySelectorAll<HTMLElement>(ALERTS)].flatMap(linesOf).filter((line) => /\p{L}/u.test(line));
  const ownLines = linesOf(form).filter(
    (line) =>
      (!firstLines.get(form)?.has(line) || alerts.includes(line)) &&
      !shown.some(({ message }) => line.includes(message)),
  );
  if (ownLines.length >= others.length) return [];
  return others.filter(({ path, message }) => (message && ownLines.length === 0) || !form.elements.namedItem(path));
}

/** Of the form that was submitted since the last call, the errors of which the page says nothing. */
export function takeUnshownErrors(): UnshownErrors | undefined {
  const form = submitted;
  submitted = undefined;
  if (!form?.isConnected) return undefined;
  try {
    const all = hooks.flatMap(({ formErrors }) => fieldsOf(formErrors?.(form), []));
    const fields = unshownAmong(all, form)
      .slice(0, MOST.fields)
      .map((field) => ({ ...field, message: field.message.slice(0, MOST.message) }));
    return fields.length > 0 ? { ref: refOf(form), fields } : undefined;
  } catch {
    // What a ref holds is the app's, and may refuse to be read.
    return undefined;
  }
}
