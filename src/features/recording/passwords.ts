import { MASK } from '../../core/secrets/patterns.ts';
import { spellingsOf } from '../../core/secrets/redactor.ts';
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

/** What a run typed into password fields. The Redactor lets short and common ones pass; a report must not. */
export class Passwords {
  private readonly typed: string[] = [];

  add(password: string): void {
    if (password && !this.has(password)) this.typed.push(password);
  }

  has(text: string): boolean {
    return this.typed.includes(text);
  }

  masker(): (text: string) => string {
    const pattern = patternOf(this.typed.flatMap(spellingsOf));
    return (text) => text.replace(pattern, MASK);
  }

  /** The text in pieces, with each password a piece of its own. */
  split(text: string): string[] {
    return text.split(patternOf(this.typed)).filter(Boolean);
  }
}
