/** Joins parts into a path with one leading slash and no trailing one. */
export function joinPath(...parts: string[]): string {
  return `/${parts
    .flatMap((part) => part.split('/'))
    .filter(Boolean)
    .join('/')}`;
}

/** The names of a path's parameters. A catch-all without a name is `*`. */
export function paramsOf(path: string): string[] {
  return Array.from(path.matchAll(/:([A-Za-z_$][\w$]*)|\*([\w$]*)/g), ([, single, rest]) => single ?? (rest || '*'));
}

/** Turns `[id]`, `[[id]]`, `[...slug]` and `[[...slug]]` into `:id`, `:id?`, `*slug` and `*slug?`. */
export function fromBrackets(segment: string): string {
  return segment.replace(
    /\[(\[)?(\.\.\.)?([^[\]=]*)(?:=[^\]]*)?\]\]?/g,
    (_whole, optional?: string, rest?: string, name = '') => `${rest ? '*' : ':'}${name}${optional ? '?' : ''}`,
  );
}

/** A folder such as `(shop)`, which groups routes without being a part of their path. */
export function isGroup(segment: string): boolean {
  return /^\([^()]*\)$/.test(segment);
}
