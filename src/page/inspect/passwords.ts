import { queryAll } from '../dom/tree.ts';

/** Gives a function that masks what the page's password fields hold, wherever it stands as a quoted value. */
export function passwordMasker(): (text: string) => string {
  const typed = queryAll('input[type=password]', [document]).map((input) => (input as HTMLInputElement).value);
  const quoted = typed.filter(Boolean).map((password) => JSON.stringify(password));
  return (text) => quoted.reduce((masked, password) => masked.replaceAll(password, '"[REDACTED]"'), text);
}
