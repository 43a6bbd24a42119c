import { ToolError } from '../core/errors.ts';
import { isObject, tryParseJson } from '../core/json.ts';
import { clip } from '../core/text.ts';
import type { LeanSchema } from '../toolkit/schema.ts';
import type { Arguments } from '../toolkit/tool.ts';
import { leadingFlag } from './flags.ts';

export interface ToolLine {
  /** Still text: the dispatcher converts and validates them, as it does for any client. */
  args: Arguments;
  serverFlags: string[];
}

function camelCase(flag: string): string {
  return flag.replace(/[_-]([a-z])/g, (_, letter: string) => letter.toUpperCase());
}

function itemsOf(value: string): unknown[] {
  const parsed = tryParseJson(value);
  return Array.isArray(parsed) ? parsed : [value];
}

/** Reads the words after a tool's name. Where the tool and the server know the same flag, such as --port, it is the tool's. */
export function readToolLine(words: string[], { properties = {}, required = [] }: LeanSchema): ToolLine {
  const args = new Map<string, unknown>();
  const serverFlags: string[] = [];
  const bare: string[] = [];
  const schemaOf = (name: string): LeanSchema | undefined =>
    Object.hasOwn(properties, name) ? properties[name] : undefined;
  const set = (name: string, value: unknown): void => {
    const earlier = args.get(name);
    if (schemaOf(name)?.type === 'array' && typeof value === 'string') {
      args.set(name, [earlier ?? [], itemsOf(value)].flat());
    } else if (earlier === undefined) args.set(name, value);
    else throw new ToolError(`The argument ${name} is given twice.`);
  };

  const rest = [...words];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === '--') {
      bare.push(...rest.splice(0));
      continue;
    }
    const [, flag, inline] = /^--([a-z][\w-]*)(?:=(.*))?$/is.exec(word) ?? [];
    if (flag === undefined) {
      bare.push(word);
      continue;
    }
    const name = camelCase(flag);
    const negated = camelCase(flag.replace(/^no-/, ''));
    const serverFlag = schemaOf(name) ? [] : leadingFlag([word, ...rest]);
    const [next] = rest;
    if (serverFlag.length > 0) serverFlags.push(word, ...rest.splice(0, serverFlag.length - 1));
    else if (inline !== undefined) set(name, inline);
    else if (schemaOf(name)?.type === 'boolean') set(name, next === 'true' || next === 'false' ? rest.shift() : true);
    else if (schemaOf(negated)?.type === 'boolean') set(negated, false);
    else if (next !== undefined && !/^--[a-z][\w-]*(?:=|$)/i.test(next)) set(name, rest.shift());
    else if (schemaOf(name)) throw new ToolError(`${word} needs a value. Write ${word}=VALUE if it begins with "--".`);
    else set(name, true);
  }

  const whole = bare.length === 1 ? tryParseJson(bare[0] ?? '') : undefined;
  const leading = Object.keys(properties).filter((name, index) => index === 0 || name === 'value');
  const open = (required.length > 0 ? required : leading).filter((name) => !args.has(name));
  const isWhole = isObject(whole) && (open.length === 0 || Object.keys(whole).every((key) => schemaOf(camelCase(key))));
  if (isWhole) for (const [name, value] of Object.entries(whole)) set(camelCase(name), value);
  for (const [index, value] of isWhole ? [] : bare.entries()) {
    const name = open[index] ?? [open.at(-1) ?? '', 'args'].find((list) => schemaOf(list)?.type === 'array');
    if (!name) throw new ToolError(`Unexpected "${clip(value, 60)}". Name it as --argument value, and quote spaces.`);
    set(name, value);
  }
  return { args: Object.fromEntries(args), serverFlags };
}
