import { z } from 'zod';

/** The part of JSON Schema that every model vendor accepts. One keyword more can get a whole request rejected. */
export interface LeanSchema {
  type?: 'object' | 'array' | 'string' | 'number' | 'integer' | 'boolean';
  description?: string;
  enum?: string[];
  items?: LeanSchema;
  properties?: Record<string, LeanSchema>;
  required?: string[];
}

interface FullSchema extends Omit<LeanSchema, 'enum'> {
  enum?: unknown[];
  anyOf?: FullSchema[];
}

/** Those advertised as text that also take a number, which must then stay one. */
export const takesNumbers = new WeakSet<LeanSchema>();

function lean(full: FullSchema): LeanSchema {
  // Of a union only the first form is advertised.
  const { type = 'string', items, properties, required, enum: values } = full.anyOf?.[0] ?? full;
  const schema: LeanSchema = { type };
  if (full.anyOf?.some((form) => form.type === 'number')) takesNumbers.add(schema);
  if (values?.every((value) => typeof value === 'string')) schema.enum = values;
  if (items) schema.items = lean(items);
  if (properties) {
    schema.properties = Object.fromEntries(Object.entries(properties).map(([name, value]) => [name, lean(value)]));
  }
  if (required?.length) schema.required = required;
  if (full.description) schema.description = full.description;
  return schema;
}

export function leanSchemaOf(input: z.ZodType): LeanSchema {
  return lean(z.toJSONSchema(input, { io: 'input', unrepresentable: 'any' }) as FullSchema);
}

/** A schema in a line, as TypeScript would put it: `{path, depth?: integer}`. Untyped means string. */
export function signatureOf(schema: LeanSchema): string {
  if (schema.enum) return schema.enum.join('|');
  if (schema.items) return schema.items.enum ? `(${signatureOf(schema.items)})[]` : `${signatureOf(schema.items)}[]`;
  if (!schema.properties) return schema.type ?? 'string';
  const members = Object.entries(schema.properties).map(([name, member]) => {
    const type = signatureOf(member);
    return `${name}${schema.required?.includes(name) ? '' : '?'}${type === 'string' ? '' : `: ${type}`}`;
  });
  return `{${members.join(', ')}}`;
}
