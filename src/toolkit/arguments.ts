import { z } from 'zod';

// Arguments that many tools share, so that they are spelled and bounded alike.

/** A name, path, selector or URL: one short, non-empty piece of text. */
export const word = z.string().min(1).max(4096);

export const workspacePath = word.describe('Relative to the workspace');

export const packageName = word.optional().describe('Monorepo package: name or folder');

const target = z.enum(['backend', 'frontend']).optional();

/** For every tool that works on a project. `projectPath` and `cwd` are accepted for `package`. */
export const projectScope = { package: packageName, target };

export const since = z.coerce.string().max(30).optional().describe('A cursor, or a duration such as 5m');

export const flag = z.boolean().optional();

export const words = z.array(z.string().max(4096)).max(1000);

export const port = z.int().min(1).max(65_535);

export const milliseconds = z.int().min(1).max(86_400_000);

/** How many of something to give. */
export function count(fallback: number, most = 10_000): z.ZodDefault<z.ZodInt> {
  return z.int().min(1).max(most).default(fallback).describe(`Default ${fallback}`);
}
