const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };
/** XML has no way to write these. */
const UNWRITABLE = /[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]/g;

/** Text that stays text in HTML or XML, between tags or in a quoted attribute. */
export function escaped(text: string): string {
  const writable = text.toWellFormed().replace(UNWRITABLE, '\ufffd');
  return writable.replace(/[&<>"']/g, (character) => ENTITIES[character] ?? character);
}

const CHARACTERS = new Map(Object.entries({ lt: '<', gt: '>', amp: '&', quot: '"', apos: "'", nbsp: ' ' }));
const MAX_CODE_POINT = 0x10ffff;

/** Undoes numeric entities and the few named ones that escaping makes. Any other stays as it is. */
export function unescaped(text: string): string {
  return text.replace(/&(?:#(x[\da-f]{1,6}|\d{1,7})|([a-z]{2,4}));/gi, (entity, digits?: string, name?: string) => {
    if (name !== undefined) return CHARACTERS.get(name) ?? entity;
    const point = Number(`0${digits}`);
    return point <= MAX_CODE_POINT ? String.fromCodePoint(point) : entity;
  });
}

/** HTML or XML of our own making, which `markup` puts in as it is. */
export class Markup {
  constructor(readonly source: string) {}
}

type Part = Markup | string | number | false | undefined | Part[];

function sourceOf(part: Part): string {
  if (part instanceof Markup) return part.source;
  if (Array.isArray(part)) return part.map(sourceOf).join('');
  return part === false || part === undefined ? '' : escaped(String(part));
}

/** A template in which every value is escaped, unless it is Markup itself. */
export function markup(pieces: TemplateStringsArray, ...parts: Part[]): Markup {
  return new Markup(pieces.map((piece, index) => piece + sourceOf(parts[index])).join(''));
}
