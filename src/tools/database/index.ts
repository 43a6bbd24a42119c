import type { Toolset } from '../../toolkit/tool.ts';
import { dbSchema } from './schema.ts';
import { dbExecute, dbQuery } from './statements.ts';

export const database: Toolset = { name: 'database', tools: [dbSchema, dbQuery, dbExecute] };
