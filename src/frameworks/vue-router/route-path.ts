/** `:id(\d+)` becomes `:id`, and a parameter that repeats or matches anything becomes a catch-all. */
export function fromVuePath(path: string): string {
  return path.replace(
    /:(\w+)(\((?:\\.|[^)])*\))?([*+?])?/g,
    (_whole, name: string, pattern?: string, modifier = '') => {
      const isRest = pattern === '(.*)' || modifier === '*' || modifier === '+';
      return `${isRest ? '*' : ':'}${name}${modifier === '*' || modifier === '?' ? '?' : ''}`;
    },
  );
}
