import type { Passwords } from '../passwords.ts';

/** Writes a run's text into the exported test: as strings, and where it is secret, as environment variables. */
export class Literals {
  /** The name of each secret's variable. */
  private readonly names = new Map<string, string>();

  constructor(
    private readonly passwords: Passwords,
    private readonly maskAll: (text: string) => string,
    /** Masks only what cannot be an ordinary word, so that `#password` stays a selector. */
    readonly maskCode: (text: string) => string,
  ) {}

  /** An expression that gives this very text. */
  value(text: string): string {
    const pieces = this.passwords.split(text).map((piece) => {
      if (this.passwords.has(piece)) return this.variable(piece, 'UI_PASSWORD');
      return this.maskAll(piece) === piece ? quoted(piece) : this.variable(piece, 'UI_SECRET');
    });
    return pieces.join(' + ') || quoted('');
  }

  /** For a title or a message, which loses nothing by being masked. */
  label(text: string): string {
    return quoted(this.maskAll(text));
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
