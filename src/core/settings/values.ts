import { homedir } from 'node:os';
import path from 'node:path';
import { ToolError } from '../errors.ts';
import { tryParseJson } from '../json.ts';
import { DEFINITIONS, type SettingName } from './definitions.ts';
import type { Definition } from './kinds.ts';

const SWITCH_WORDS: Record<string, boolean> = { true: true, 1: true, yes: true, false: false, 0: false, no: false };

function fromText({ kind }: Definition, text: string, base: string): unknown {
  switch (kind) {
    case 'switch':
      return SWITCH_WORDS[text.toLowerCase()] ?? text;
    case 'number':
      return /^\d+(\.\d+)?$/.test(text) ? Number(text) : text;
    case 'list':
      return text.split(',').flatMap((item) => item.trim() || []);
    case 'object':
      return tryParseJson(text) ?? text;
    case 'path':
      return text && path.resolve(base, text.replace(/^~(?=$|[\\/])/, homedir));
    case 'text':
      return text;
  }
}

/** Checks one value from a flag, a variable or a config file. `origin` names it in an error; paths are from `base`. */
export function settingValue(name: SettingName, given: unknown, origin: string, base: string): unknown {
  const definition: Definition = DEFINITIONS[name];
  const result = definition.schema.safeParse(typeof given === 'string' ? fromText(definition, given, base) : given);
  if (result.success) return result.data;
  const causes = result.error.issues.map((issue) => [issue.path.join('.'), issue.message].filter(Boolean).join(': '));
  throw new ToolError(`${origin} is not valid: ${causes.join('; ')}.`);
}
