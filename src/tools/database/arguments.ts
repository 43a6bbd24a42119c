import { z } from 'zod';
import { word } from '../../toolkit/arguments.ts';

export const connection = word.optional().describe("One of those that db_schema lists. Default: the app's own");

const number = z
  .number()
  .refine((value) => Math.abs(value) <= Number.MAX_SAFE_INTEGER, 'has lost digits: pass it as a string');

export const statement = {
  sql: z.string().min(1).max(100_000).describe('One statement'),
  params: z
    .array(z.union([z.string().max(1_000_000), number, z.boolean(), z.null()]))
    .max(1000)
    .optional()
    .describe('For ? or $1. Numbers, booleans and null keep their type'),
  connection,
};
