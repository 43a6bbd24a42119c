// The browser tells of a submit that it blocks only by `invalid` events, which an app's own checks fire too.
import { mention } from './refs.ts';
import { clip } from './text.ts';
import type { Root } from './tree.ts';

const LISTED = 10;
const CHECKABLE = ['Form', 'Input', 'Select', 'TextArea'].map((name) => `HTML${name}Element`);

type Check = 'checkValidity' | 'reportValidity';

/** The fields that the browser has refused, each with its message and the app's call that asked, if one did. */
const refused = new Map<Element, { message: string; check: Check | undefined }>();
let checking: Check | undefined;

const formOf = (field: Element): Element | null => (field as HTMLInputElement).form ?? field.closest('form');

function markChecks(prototype: Partial<Record<Check, () => boolean>>, signal: AbortSignal): void {
  for (const check of ['checkValidity', 'reportValidity'] as const) {
    const native = prototype[check];
    function marked(this: unknown): boolean {
      const outer = checking;
      checking = check;
      try {
        return native?.call(this) ?? true;
      } finally {
        checking = outer;
      }
    }
    prototype[check] = marked;
    signal.addEventListener('abort', () => prototype[check] === marked && (prototype[check] = native));
  }
}

/** Notes refusals in the root until the signal aborts. */
export function watchValidation(root: Root, signal: AbortSignal): void {
  const view = (root as Partial<Document>).defaultView;
  for (const name of view ? [...CHECKABLE, 'ElementInternals'] : []) {
    const kind = Reflect.get(view as Window, name) as { prototype: object } | undefined;
    if (kind) markChecks(kind.prototype, signal);
  }
  const note = ({ target, isTrusted }: Event): void => {
    const field = target as HTMLInputElement;
    if (isTrusted && checking !== 'checkValidity')
      refused.set(field, { message: field.validationMessage || 'invalid', check: checking });
  };
  const forget = ({ target }: Event): void => {
    for (const field of refused.keys()) if (formOf(field) === target) refused.delete(field);
  };
  root.addEventListener('invalid', note, { capture: true, signal });
  root.addEventListener('submit', forget, { capture: true, signal });
}

/** The fields of this form, or of any, that were refused since this was last asked. */
export function takeRefusals(form?: Element): { blocked: string[]; reported: string[] } {
  const taken = [...refused].filter(([field]) => !form || formOf(field) === form);
  for (const [field] of taken) refused.delete(field);
  const listOf = (by: Check | undefined): string[] => {
    const fields = taken.filter(([, { check }]) => check === by);
    const listed = fields.slice(0, LISTED).map(([field, { message }]) => `${mention(field)}: ${clip(message, 150)}`);
    return fields.length > LISTED ? [...listed, `and ${fields.length - LISTED} more`] : listed;
  };
  return { blocked: listOf(undefined), reported: listOf('reportValidity') };
}
