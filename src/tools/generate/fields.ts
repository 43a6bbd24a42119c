import { z } from 'zod';
import { flag, word } from '../../toolkit/arguments.ts';
import { FIELD_TYPES } from '../../workflows/generate/fields.ts';

/** The columns of a generated resource. */
export const fields = z
  .array(z.strictObject({ name: word, type: z.enum(FIELD_TYPES), nullable: flag }))
  .max(100)
  .optional();
