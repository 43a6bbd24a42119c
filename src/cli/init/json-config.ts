import { isDeepStrictEqual } from 'node:util';
import { applyEdits, modify, type FormattingOptions } from 'jsonc-parser';
import { ToolError } from '../../core/errors.ts';
import { isObject, parseJsonFile, type JsonObject } from '../../core/json.ts';
import { SERVER_NAME, type ConfigFormat } from './entry.ts';

function styleOf(text: string): FormattingOptions {
  const indent = /^([ \t]+)"/m.exec(text)?.[1] ?? '  ';
  return { insertSpaces: !indent.includes('\t'), tabSize: indent.length, eol: text.includes('\r\n') ? '\r\n' : '\n' };
}

function orEmptyObject(text: string): string {
  return text.trim() === '' ? '{}\n' : text;
}

/** JSON, with comments if the user has any, that holds its servers under `key`. */
export function jsonConfig(key: string): ConfigFormat {
  const entryIn = (text: string, file: string): JsonObject | undefined => {
    const { [key]: servers = {} } = parseJsonFile(orEmptyObject(text), file);
    if (!isObject(servers)) throw new ToolError(`"${key}" in ${file} must be an object. Repair that file.`);
    const entry = servers[SERVER_NAME];
    if (entry === undefined || isObject(entry)) return entry;
    throw new ToolError(`"${SERVER_NAME}" in ${file} must be an object. Repair that file.`);
  };

  return {
    entryIn,
    withEntry(text, file, entry) {
      const before = entryIn(text, file);
      const set = (current: string, keys: string[], value: unknown): string =>
        applyEdits(current, modify(current, [key, SERVER_NAME, ...keys], value, { formattingOptions: styleOf(text) }));
      const edited = before
        ? Object.entries(entry)
            .filter(([name, value]) => !isDeepStrictEqual(before[name], value))
            .reduce((current, [name, value]) => set(current, [name], value), text)
        : set(orEmptyObject(text), [], entry);
      if (JSON.stringify(entryIn(edited, file)) === JSON.stringify({ ...before, ...entry })) return edited;
      throw new ToolError(`${file} has the same key twice, so that the entry would be ignored. Repair that file.`);
    },
  };
}
