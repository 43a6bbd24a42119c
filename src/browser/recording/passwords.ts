import { MASK } from '../../core/secrets/patterns.ts';
import { spellingsOf } from '../../core/secrets/spellings.ts';
import { literalPattern } from '../../core/text.ts';

/** A shorter one is looked for only as a whole word, or "a" would take every sentence apart. */
const DISTINCTIVE_LENGTH = 8;

function patternOf(texts: string[]): RegExp {
  const choices = texts
    .toSorted((a, b) => b.length - a.length)
    .map((text) => {
      const literal = literalPattern(text);
      return text.length < DISTINCTIVE_LENGTH ? `(?<![A-Za-z0-9])${literal}(?![A-Za-z0-9])` : literal;
    });
  return new RegExp(`(${choices.join('|') || '(?!)'})`, 'g');
}

/** How the exported test's variable for it is named. */
type Family = 'UI_PASSWORD' | 'UI_SECRET';

/** The passwords and keys that a run typed. The Redactor lets short and common ones pass; a report must not. */
export class Passwords {
  private readonly typed = new Map<string, Family>();

  add(password: string, family: Family): void {
    if (password && !this.typed.has(password)) this.typed.set(password, family);
  }

  familyOf(text: string): Family | undefined {
    return this.typed.get(text);
  }

  masker(): (text: string) => string {
    const pattern = patternOf([...this.typed.keys()].flatMap(spellingsOf));
    return (text) => text.replace(pattern, MASK);
  }

  /** The text in pieces, with each password a piece of its own. */
  split(text: string): string[] {
    return text.split(patternOf([...this.typed.keys()])).filter(Boolean);
  }
}
