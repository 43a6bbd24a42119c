import { ToolError } from '../../core/errors.ts';
import { clip } from '../../core/text.ts';

export const FIELD_TYPES = ['string', 'text', 'integer', 'decimal', 'boolean', 'date', 'datetime', 'json'] as const;

export type FieldType = (typeof FIELD_TYPES)[number];

/** A column of a generated resource. */
export interface Field {
  name: string;
  type: FieldType;
  nullable?: boolean;
}

const IDENTIFIER = /^[A-Za-z][A-Za-z0-9_]{0,59}$/;
const AUTOMATIC_COLUMNS = ['id', 'created_at', 'updated_at'];

/** Refuses names that are unusable in code, repeated, or among the columns that the generator adds itself. */
export function checkedFields(fields: Field[]): Field[] {
  const seen = new Set<string>();
  for (const { name } of fields) {
    const shown = `The field ${JSON.stringify(clip(name, 80))}`;
    const key = name.toLowerCase();
    if (!IDENTIFIER.test(name)) {
      throw new ToolError(`${shown} cannot be a column. Use letters, digits and "_", starting with a letter.`);
    }
    if (AUTOMATIC_COLUMNS.includes(key)) throw new ToolError(`${shown} is added automatically. Leave it out.`);
    if (seen.has(key)) throw new ToolError(`${shown} is given twice. Leave one out.`);
    seen.add(key);
  }
  return fields;
}
