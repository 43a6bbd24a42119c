import hooks from 'virtual:hooks';
import type { UnshownErrors } from '../../protocol/symptoms.ts';
import { refOf } from '../dom/refs.ts';

const MOST = { depth: 5, fields: 5, message: 100 };

let submitted: Element | undefined;

export function watchSubmits(): void {
  const note = (event: Event): void => void (submitted = event.composedPath()[0] as Element);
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

/** Of the form that was submitted since the last call, the errors whose messages are nowhere on the page. */
export function takeUnshownErrors(): UnshownErrors | undefined {
  const form = submitted;
  submitted = undefined;
  if (!form?.isConnected) return undefined;
  try {
    const all = hooks.flatMap(({ formErrors }) => fieldsOf(formErrors?.(form), []));
    const shown = all.length > 0 ? document.body.innerText : '';
    // Without a message, the app words the error itself, as it may beside a field that it has.
    const isUnshown = ({ path, message }: (typeof all)[number]): boolean =>
      message ? !shown.includes(message) : !(form as HTMLFormElement).elements.namedItem(path);
    const fields = all
      .filter(isUnshown)
      .slice(0, MOST.fields)
      .map((field) => ({ ...field, message: field.message.slice(0, MOST.message) }));
    return fields.length > 0 ? { ref: refOf(form), fields } : undefined;
  } catch {
    // What a ref holds is the app's, and may refuse to be read.
    return undefined;
  }
}
