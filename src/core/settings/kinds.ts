import { z } from 'zod';

/**
 * What a config file that came with the repository may do to a setting:
 * `set` it freely (it describes the project, or can only tighten), or `lower` it.
 */
type RepositoryRight = 'set' | 'lower';

export interface Definition<Value = unknown> {
  kind: 'switch' | 'number' | 'text' | 'path' | 'list' | 'object';
  schema: z.ZodType<Value>;
  fallback: Value;
  help: string;
  repository?: RepositoryRight;
}

const MAX_TIMER_MS = 2 ** 31 - 1;

export function toggle(help: string, repository?: RepositoryRight): Definition<boolean> {
  return { kind: 'switch', schema: z.boolean(), fallback: false, help, repository };
}

export function limit(fallback: number, help: string, least = 1): Definition<number> {
  return { kind: 'number', schema: z.int().min(least).max(MAX_TIMER_MS), fallback, help, repository: 'lower' };
}

export function text(kind: 'text' | 'path', help: string): Definition<string | undefined> {
  return { kind, schema: z.string().min(1), fallback: undefined, help };
}

export function list(help: string, repository?: RepositoryRight, fallback: string[] = []): Definition<string[]> {
  return { kind: 'list', schema: z.array(z.string().min(1)), fallback, help, repository };
}

export function section<Value>(
  schema: z.ZodType<Value>,
  help: string,
  repository?: RepositoryRight,
): Definition<Value | undefined> {
  return { kind: 'object', schema, fallback: undefined, help, repository };
}
