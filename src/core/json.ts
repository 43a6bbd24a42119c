import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import { ToolError } from './errors.ts';
import { withoutBom } from './text.ts';

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The string-valued entries of an object such as `scripts`; nothing for any other value. */
export function stringEntries(value: unknown): Record<string, string> {
  const entries = isObject(value) ? Object.entries(value) : [];
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => typeof entry[1] === 'string'));
}

export function strings(value: unknown): string[] {
  return Array.isArray(value) ? value.filter((item) => typeof item === 'string') : [];
}

/** Strict JSON from a program, or undefined if the text is something else. */
export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A JSON file as people write it: a BOM, comments and trailing commas pass. An error names the file and line. */
export function parseJsonFile(content: string, file: string): JsonObject {
  const text = withoutBom(content);
  const errors: ParseError[] = [];
  const value: unknown = tryParseJson(text) ?? parse(text, errors, { allowTrailingComma: true });
  const [error] = errors;
  if (error) {
    const before = text.slice(0, error.offset).split('\n');
    const place = `${file}:${before.length}:${(before.at(-1)?.length ?? 0) + 1}`;
    const cause = printParseErrorCode(error.error).replace(/\B[A-Z]/g, ' $&');
    throw new ToolError(`${place} is not valid JSON (${cause.toLowerCase()}). Repair that file.`);
  }
  if (!isObject(value)) throw new ToolError(`${file}:1 must hold a JSON object. Repair that file.`);
  return value;
}
