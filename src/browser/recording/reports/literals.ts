import type { Passwords } from '../passwords.ts';

/** A string or a regular expression. */
const LITERAL = /(['"/])(?:\\.|(?!\1)[^\\])*\1/g;

/** Writes a run's text into the exported test: as strings, and where it is secret, as environment variables. */
export class Literals {
  /** The name of each secret's variable. */
  private readonly names = new Map<string, string>();

  constructor(
    private readonly passwords: Passwords,
    private readonly mask: (text: string) => string,
  ) {}

  /** An expression that gives this very text. */
  value(text: string): string {
    const pieces = this.passwords.split(text).map((piece) => {
      const family = this.passwords.familyOf(piece);
      if (family) return this.variable(piece, family);
      return this.mask(piece) === piece ? quoted(piece) : this.variable(piece, 'UI_SECRET');
    });
    return pieces.join(' + ') || quoted('');
  }

  /** A locator's code, which may quote a secret that the page shows. */
  locator(code: string): string {
    return code.replace(LITERAL, (literal) => {
      if (this.mask(literal) === literal) return literal;
      const text = literal.slice(1, -1).replace(/\\(.)/g, '$1');
      return this.value(literal.startsWith('/') ? text.replace(/^\^|\$$/g, '') : text);
    });
  }

  /** For a title or a message, which loses nothing by being masked. */
  label(text: string): string {
    return quoted(this.mask(text));
  }

  variable(secret: string, family: string): string {
    const taken = this.variables().filter((name) => name.startsWith(family)).length;
    const name = this.names.get(secret) ?? (taken === 0 ? family : `${family}_${taken + 1}`);
    this.names.set(secret, name);
    return `process.env.${name}!`;
  }

  variables(): string[] {
    return [...this.names.values()];
  }
}

/** In single quotes, as Playwright writes its locators, unless that would take escapes. */
export function quoted(text: string): string {
  const json = JSON.stringify(text);
  if (text.includes("'")) return json;
  return `'${json.slice(1, -1).replace(/\\(.)/g, (escape, character) => (character === '"' ? '"' : escape))}'`;
}
