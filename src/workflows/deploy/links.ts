import path from 'node:path';
import { textOf } from '../../core/files.ts';
import { isObject, tryParseJson, type JsonObject } from '../../core/json.ts';

/** What a hosting CLI noted when it linked a folder to a project. Empty if it did not. */
export function linkIn(folder: string, file: string): JsonObject {
  const link = tryParseJson(textOf(path.join(folder, file)) ?? '');
  return isObject(link) ? link : {};
}

/** The nearest folder with that file. The CLIs look upwards, also beyond the workspace. */
export function linkedFolder(from: string, file: string): string | undefined {
  if (textOf(path.join(from, file)) !== undefined) return from;
  return path.dirname(from) === from ? undefined : linkedFolder(path.dirname(from), file);
}
