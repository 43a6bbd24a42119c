import { isObject, tryParseJson, type JsonObject } from '../../../core/json.ts';

// Lenient reads of a tool's JSON: a field of an unexpected type counts as absent.

export const object = (value: unknown): JsonObject => (isObject(value) ? value : {});

export const objects = (value: unknown): JsonObject[] => (Array.isArray(value) ? value.filter(isObject) : []);

export const text = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

export const number = (value: unknown): number | undefined => (typeof value === 'number' ? value : undefined);

/** The JSON document in output that may have a package manager's banner before it and its complaint after. */
export function jsonIn(output: string): unknown {
  const starts = [...output.matchAll(/^[[{]/gm)].slice(0, 5).map(({ index }) => index);
  const ends = [...output.matchAll(/[\]}]\r?$/gm)].slice(-3).map(({ index }) => index + 1);
  for (const start of starts) {
    for (const end of ends.toReversed()) {
      const value = tryParseJson(output.slice(start, end));
      if (value !== undefined) return value;
    }
  }
  return undefined;
}

/** One object a line, among lines of other text. */
export function jsonLines(output: string): JsonObject[] {
  return objects(output.split('\n').map((line) => (line.startsWith('{') ? tryParseJson(line) : undefined)));
}
