import type { z } from 'zod';
import { ToolError } from '../core/errors.ts';
import { isObject, tryParseJson } from '../core/json.ts';
import { clip, didYouMean } from '../core/text.ts';
import { signatureOf, takesNumbers, type LeanSchema } from './schema.ts';
import type { Arguments } from './tool.ts';

const SYNONYMS = new Map([
  ['projectPath', 'package'],
  ['cwd', 'package'],
]);

function convertText(text: string, { type }: LeanSchema): unknown {
  if (type === 'boolean') return text === 'true' ? true : text === 'false' ? false : text;
  if (type === 'number' || type === 'integer') return /^-?\d+(\.\d+)?$/.test(text) ? Number(text) : text;
  if (type === 'object') return tryParseJson(text) ?? text;
  if (type !== 'array') return text;
  const parsed = tryParseJson(text);
  return Array.isArray(parsed) ? parsed : [text];
}

function normaliseObject(given: Arguments, properties: Record<string, LeanSchema>, path: string): Arguments {
  const names = Object.keys(properties);
  const result: Arguments = {};
  for (const [key, value] of Object.entries(given)) {
    const camel = key.replace(/[_-]([a-z])/g, (_, letter: string) => letter.toUpperCase());
    const name = [camel, SYNONYMS.get(camel)].find((spelling) => spelling && names.includes(spelling));
    if (!name) throw new ToolError(`unknown argument "${path}${clip(key, 60)}".${didYouMean(camel, names)}`);
    // Models write null for an argument that they mean to leave out.
    if (value === null || value === undefined) continue;
    if (name in result) throw new ToolError(`"${path}${name}" is given twice, also as "${key}".`);
    result[name] = normalise(value, properties[name] ?? {}, `${path}${name}.`);
  }
  return result;
}

/** Follows the schema, so it never goes deeper than that does, however deep the input. */
function normalise(given: unknown, schema: LeanSchema, path: string): unknown {
  const value = typeof given === 'string' ? convertText(given, schema) : given;
  const { type, items, properties } = schema;
  const isScalar = typeof value === 'number' || typeof value === 'boolean';
  if (type === 'string' && isScalar && !takesNumbers.has(schema)) return String(value);
  if (items && Array.isArray(value)) return value.map((item, index) => normalise(item, items, `${path}${index}.`));
  return properties && isObject(value) ? normaliseObject(value, properties, path) : value;
}

function issueText(issue: z.core.$ZodIssue): string {
  const name = issue.path.length > 0 ? `"${issue.path.join('.')}"` : 'the arguments';
  if (issue.input === undefined && issue.code !== 'custom') return `${name} is required`;
  return `${name}: ${issue.message.replace(/^Invalid (input|option): /, '')}`;
}

/** Accepts snake_case names and exact string forms, then validates. An error shows what the tool takes. */
export function parseArguments(toolName: string, given: unknown, input: z.ZodType, schema: LeanSchema): Arguments {
  const invalid = (cause: string): ToolError => new ToolError(`${toolName}: ${cause}\nIt takes ${signatureOf(schema)}`);
  let normalised: unknown;
  try {
    normalised = normalise(given ?? {}, schema, '');
  } catch (error) {
    throw error instanceof ToolError ? invalid(error.message) : error;
  }
  const result = input.safeParse(normalised, { reportInput: true });
  if (!result.success) throw invalid(`${result.error.issues.slice(0, 3).map(issueText).join('; ')}.`);
  return result.data as Arguments;
}
